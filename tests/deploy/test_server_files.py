"""The server in the compose file and the manifests, as far as that can be checked without running them."""

import json
import os
import shutil

import yaml
from kubernetes_validate import validate

from tests.deploy.shipped import DEPLOY, read_yaml
from tests.deploy.tools import compose, kubectl, run
from turnout.cli.topics.serve import command
from turnout.settings import Settings

DEFAULTS = Settings()


def flags_of(arguments):
    assert arguments[0] == "serve"
    return command.make_context("serve", arguments[1:]).params


def test_compose_runs_the_server_on_the_workers_kafka_with_the_shells_token():
    arguments = ["--file", DEPLOY / "compose.yaml", "--profile", "server", "config", "--format", "json"]
    services = json.loads(run(compose(), *arguments, env=os.environ | {"TURNOUT_SERVER_TOKEN": "t"}))[
        "services"
    ]
    server, worker = services["server"], services["worker"]
    flags, variables = flags_of(server["command"]), server["environment"]
    assert variables.items() >= {**worker["environment"], "TURNOUT_SERVER_TOKEN": "t"}.items()
    assert (server["build"], flags["server_host"]) == (worker["build"], "0.0.0.0")
    assert [(it["host_ip"], it["target"]) for it in server["ports"]] == [("127.0.0.1", DEFAULTS.server_port)]
    assert [it["target"] for it in server["volumes"]] == [str(flags["data_dir"])]
    assert variables["TURNOUT_METRICS_PORT"] == str(DEFAULTS.server_port)
    (discovery,) = read_yaml("prometheus/prometheus.yml")["scrape_configs"][1]["dns_sd_configs"]
    assert (discovery["names"], discovery["port"]) == (["server"], DEFAULTS.server_port)


def test_the_server_component_shares_the_workers_image_settings_and_login(tmp_path):
    folder = shutil.copytree(DEPLOY / "kubernetes", tmp_path / "kubernetes")
    with (folder / "kustomization.yaml").open("a") as file:
        file.write("components: [server, sasl]\n")
    found = yaml.safe_load_all(run(kubectl(), "kustomize", folder))
    named = {(it["kind"], it["metadata"]["name"]): it for it in found}
    deployment, service = named["Deployment", "turnout-server"], named["Service", "turnout-server"]
    for manifest in (deployment, service):
        validate(manifest, "1.30", strict=True)
    pod = deployment["spec"]["template"]
    (server,) = pod["spec"]["containers"]
    (worker,) = named["Deployment", "turnout"]["spec"]["template"]["spec"]["containers"]
    assert (server["image"], server["env"]) == (worker["image"], worker["env"])
    assert server["envFrom"][0] == worker["envFrom"][0]
    assert str(flags_of(server["args"])["data_dir"]) == server["volumeMounts"][0]["mountPath"]
    assert server["ports"] == [{"name": "http", "containerPort": DEFAULTS.server_port}]
    monitor = named["PodMonitor", "turnout-server"]
    assert (
        service["spec"]["selector"] == monitor["spec"]["selector"]["matchLabels"] == pod["metadata"]["labels"]
    )
