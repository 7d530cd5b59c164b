"""A real Prometheus with the shipped configuration, sped up, that scrapes workers on loopback."""

import json
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from contextlib import contextmanager

import yaml

from tests.deploy.shipped import DEPLOY, read_yaml
from tests.deploy.tools import prometheus_server
from tests.support.worker import wait_for
from turnout.devtools.broker import free_port

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Prometheus:
    def __init__(self, port):
        self.address = f"127.0.0.1:{port}"

    def get(self, path, **parameters):
        url = f"http://{self.address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        try:
            with _DIRECT.open(url, timeout=15) as response:
                return json.load(response)["data"]
        except urllib.error.HTTPError as error:
            with error:
                raise AssertionError(f"{parameters}: {error.read().decode()}") from None

    def query(self, expression):
        """Each series' labels and value."""
        return [(it["metric"], float(it["value"][1])) for it in self.get("query", query=expression)["result"]]

    def is_ready(self):
        try:
            with _DIRECT.open(f"http://{self.address}/-/ready", timeout=15):
                return True
        except OSError:
            return False


@contextmanager
def scraping(folder, **port_of_job):
    config = read_yaml("prometheus/prometheus.yml")
    config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    config["scrape_configs"] = [
        {"job_name": job, "static_configs": [{"targets": [f"127.0.0.1:{port}"]}]}
        for job, port in port_of_job.items()
    ]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    prometheus = Prometheus(free_port())
    command = [prometheus_server(), f"--web.listen-address={prometheus.address}", "--log.level=warn"]
    with subprocess.Popen(command, cwd=folder) as process:
        try:
            wait_for(lambda: process.poll() is not None or prometheus.is_ready(), "Prometheus")
            assert process.poll() is None, "Prometheus exited."
            yield prometheus
        finally:
            process.kill()
