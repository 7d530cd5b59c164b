"""The Dockerfile, the compose file and the manifests, as far as they can be checked without running."""

import json
import shutil
import sys
from importlib.metadata import version
from pathlib import Path, PurePosixPath

import pytest
import yaml
from kubernetes_validate import validate

from tests.deploy.shipped import DEPLOY, image_environment, instructions, read_yaml
from tests.deploy.tools import compose, kubectl, run
from turnout.devtools.toolchain import KAFKA_VERSION
from turnout.kafka.connection import client_options
from turnout.kafka.worker.partition import DRAIN_SECONDS
from turnout.kafka.worker.transaction import TIMEOUT_SECONDS
from turnout.settings import load_settings

IMAGE = f"turnout:{version('turnout')}"
LONGEST_STOP = DRAIN_SECONDS + TIMEOUT_SECONDS


@pytest.fixture(scope="module")
def services():
    return json.loads(run(compose(), "--file", DEPLOY / "compose.yaml", "config", "--format", "json"))[
        "services"
    ]


@pytest.fixture(scope="module", params=["plain", "sasl"])
def manifests(request, tmp_path_factory):
    folder = shutil.copytree(DEPLOY / "kubernetes", tmp_path_factory.mktemp("kustomize") / "kubernetes")
    if request.param == "sasl":
        path = folder / "kustomization.yaml"
        path.write_text(path.read_text().replace("# components:", "components:"))
    found = list(yaml.safe_load_all(run(kubectl(), "kustomize", folder)))
    assert any(it["kind"] == "TriggerAuthentication" for it in found) == (request.param == "sasl")
    return found


def one(manifests, kind, name="turnout"):
    (found,) = (it for it in manifests if (it["kind"], it["metadata"]["name"]) == (kind, name))
    return found


def pod_of(manifests):
    return one(manifests, "Deployment")["spec"]["template"]["spec"]


def settings_under(monkeypatch, environment):
    for name, value in (image_environment() | environment).items():
        if name.startswith("TURNOUT_") and value is not None:
            monkeypatch.setenv(name, value)
    return load_settings()


def source_of(service, path):
    """The file of the checkout that a container sees at `path`."""
    (mount,) = (it for it in service["volumes"] if PurePosixPath(path).is_relative_to(it["target"]))
    return Path(mount["source"], PurePosixPath(path).relative_to(mount["target"]))


def test_hadolint_finds_nothing_in_the_dockerfile():
    assert run(Path(sys.executable).with_name("hadolint"), DEPLOY / "Dockerfile") == ""


def test_compose_runs_this_version_on_the_kafka_that_the_tests_use(services):
    assert services["worker"]["image"] == IMAGE
    assert services["kafka"]["image"] == f"apache/kafka:{KAFKA_VERSION}"
    build = services["worker"]["build"]
    assert Path(build["context"], build["dockerfile"]).samefile(DEPLOY / "Dockerfile")


def test_compose_publishes_only_on_loopback(services):
    assert {port.get("host_ip") for it in services.values() for port in it.get("ports", ())} == {"127.0.0.1"}


def test_compose_joins_kafka_to_the_worker_to_prometheus(services, monkeypatch):
    settings = settings_under(monkeypatch, services["worker"]["environment"])
    advertised = services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"].split(",")
    assert f"CONTAINERS://{settings.bootstrap_servers}" in advertised
    assert int(services["worker"]["stop_grace_period"].removesuffix("s")) > LONGEST_STOP
    config = yaml.safe_load(source_of(services["prometheus"], "/etc/prometheus/prometheus.yml").read_text())
    (discovery,) = config["scrape_configs"][0]["dns_sd_configs"]
    assert (discovery["names"], discovery["port"]) == (["worker"], settings.metrics_port)
    assert settings.metrics_host == "0.0.0.0"


def test_compose_gives_grafana_its_data_source_and_dashboards(services):
    grafana = services["grafana"]
    (sources,) = source_of(grafana, "/etc/grafana/provisioning/datasources").iterdir()
    (source,) = read_yaml(sources)["datasources"]
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"
    scrape_interval = read_yaml("prometheus/prometheus.yml")["global"]["scrape_interval"]
    assert source["jsonData"]["timeInterval"] == scrape_interval
    (providers,) = source_of(grafana, "/etc/grafana/provisioning/dashboards").iterdir()
    (provider,) = read_yaml(providers)["providers"]
    assert source_of(grafana, provider["options"]["path"]).samefile(DEPLOY / "grafana" / "dashboards")
    assert source_of(grafana, grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]).is_file()


def test_the_manifests_fit_the_schemas_of_kubernetes(manifests):
    built_in = [it for it in manifests if not it["apiVersion"].startswith(("keda.sh", "monitoring."))]
    assert {it["kind"] for it in built_in} == {"ConfigMap", "Deployment", "PodDisruptionBudget"}
    for manifest in built_in:
        validate(manifest, "1.30", strict=True)


def test_the_pod_runs_this_version_as_the_images_user_with_time_to_stop(manifests):
    pod = pod_of(manifests)
    assert pod["containers"][0]["image"] == IMAGE
    assert instructions("USER") == ["{runAsUser}:{runAsGroup}".format(**pod["securityContext"])]
    assert pod["securityContext"]["runAsUser"] != 0
    assert pod["terminationGracePeriodSeconds"] > LONGEST_STOP


def test_every_selector_finds_the_pod(manifests):
    labels = one(manifests, "Deployment")["spec"]["template"]["metadata"]["labels"]
    for kind in ("Deployment", "PodDisruptionBudget", "PodMonitor"):
        assert one(manifests, kind)["spec"]["selector"]["matchLabels"] == labels
    assert one(manifests, "Deployment", one(manifests, "ScaledObject")["spec"]["scaleTargetRef"]["name"])


def test_the_worker_accepts_the_pods_settings_and_the_probes_and_keda_agree(manifests, monkeypatch, tmp_path):
    pod = pod_of(manifests)
    (worker,) = pod["containers"]
    environment = one(manifests, "ConfigMap", worker["envFrom"][0]["configMapRef"]["name"])["data"].copy()
    environment |= {variable["name"]: variable["value"] for variable in worker["env"]}
    for login in (it for it in manifests if it["kind"] == "TriggerAuthentication"):
        assert {it["name"] for it in login["spec"]["secretTargetRef"]} == {
            worker["envFrom"][1]["secretRef"]["name"]
        }
        environment |= {it["key"]: "a secret" for it in login["spec"]["secretTargetRef"]}
    path = PurePosixPath(environment["TURNOUT_CONFIG"])
    (mount,) = (it["name"] for it in worker["volumeMounts"] if it["mountPath"] == str(path.parent))
    (files,) = (it["configMap"]["name"] for it in pod["volumes"] if it["name"] == mount)
    (tmp_path / path.name).write_text(one(manifests, "ConfigMap", files)["data"][path.name])

    settings = settings_under(monkeypatch, environment | {"TURNOUT_CONFIG": str(tmp_path / path.name)})

    scaling = one(manifests, "ScaledObject")["spec"]
    trigger = scaling["triggers"][0]["metadata"]
    assert environment[trigger["bootstrapServersFromEnv"]] == settings.bootstrap_servers
    assert environment[trigger["consumerGroupFromEnv"]] == settings.group
    assert environment[trigger["topicFromEnv"]] == settings.turns_topic
    assert ("sasl" in trigger) == (client_options(settings)["security_protocol"] == "SASL_SSL")
    assert scaling["maxReplicaCount"] == settings.partitions
    ports = {port["name"]: port["containerPort"] for port in worker["ports"]}
    asked = [worker[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")]
    assert [it["path"] for it in asked] == ["/healthz", "/healthz", "/readyz"]
    asked += one(manifests, "PodMonitor")["spec"]["podMetricsEndpoints"]
    assert {ports[it["port"]] for it in asked} == {settings.metrics_port}
