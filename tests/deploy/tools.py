"""The programs that check deploy/, fetched once into the cache. None needs an engine or a cluster."""

import shutil
import subprocess

from tests.support.debian import private_apt
from turnout.devtools.toolchain.cache import cached
from turnout.devtools.toolchain.conda import ensure_package


def run(*command, **options):
    """What the command prints. It must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def kubectl():
    return ensure_package("kubernetes-client", "1.34") / "bin" / "kubectl"


def compose():
    return ensure_package("docker-compose", "5") / "bin" / "docker-compose"


def prometheus_server():
    return ensure_package("prometheus", "2.34") / "bin" / "prometheus"


def promtool():
    """conda-forge's Prometheus comes without it, so it is taken from PATH or from the system's packages."""
    return shutil.which("promtool") or cached("promtool", _unpack_promtool) / "promtool"


def _unpack_promtool(folder):
    assert shutil.which("apt-get"), "The alerts' tests need promtool, part of Prometheus. Put it on PATH."
    with private_apt() as (scratch, private):
        # Newer releases have split it from the server's package.
        package = "promtool" if run("apt-cache", *private, "pkgnames", "promtool").strip() else "prometheus"
        run("apt-get", *private, "download", package, cwd=scratch)
        run("dpkg-deb", "--extract", *scratch.glob("*.deb"), scratch / "files")
        shutil.copy(scratch / "files" / "usr" / "bin" / "promtool", folder)
