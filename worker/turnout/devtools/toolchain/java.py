"""Java and Maven: the machine's own where they are new enough, else conda-forge's."""

import os
import re
import shutil
import ssl
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import Path

from turnout.devtools.toolchain.conda import ensure_package
from turnout.devtools.toolchain.steps import probe, run_step
from turnout.resources import cache_dir

_OLDEST_JAVA = 17
_OLDEST_MAVEN = (3, 6, 3)


@dataclass(frozen=True)
class Java:
    """A Java runtime that can run Kafka."""

    home: Path

    @property
    def program(self) -> Path:
        return self.home / "bin" / "java"

    def environment(self) -> dict[str, str]:
        """The variables under which Maven uses this runtime."""
        return {**os.environ, "JAVA_HOME": str(self.home)}


def ensure_java() -> Java:
    """Return Java 17 or later: from JAVA_HOME, PATH or the cache, in that order."""
    home = os.environ.get("JAVA_HOME")
    for program in (home and f"{home}/bin/java", shutil.which("java")):
        if program and (java := _suitable_java(program)):
            return java
    prefix = ensure_package("openjdk", "21", otherwise=f"Or put Java {_OLDEST_JAVA} or later on PATH.")
    return Java(prefix / "lib" / "jvm")


def ensure_maven(java: Java) -> Path:
    """Return the path of an `mvn` that runs on `java`."""
    if program := shutil.which("mvn"):
        banner = probe([program, "--batch-mode", "--version"], java.environment()) or ""
        found = re.search(r"Apache Maven (\d+)\.(\d+)\.(\d+)", banner)
        if found and tuple(map(int, found.groups())) >= _OLDEST_MAVEN:
            return Path(program)
    prefix = ensure_package("maven", "3.9", otherwise="Or put Maven 3.6.3 or later on PATH.", alone=True)
    return prefix / "bin" / "mvn"


def trust_options(java: Java, scratch: Path) -> list[str]:
    """Options that make a downloaded Java trust what this machine trusts, through a file in `scratch`.

    conda-forge's JDK has its own certificates, without those of a company's proxy or mirror.
    """
    bundle = ssl.get_default_verify_paths().cafile
    if bundle is None or not java.home.is_relative_to(cache_dir()):
        return []
    store = scratch / "trusted.jks"
    with as_file(files(__package__) / "TrustStore.java") as converter:
        run_step(
            [java.program, converter, bundle, store],
            failure=f"Java cannot read the certificates in {bundle}. Set SSL_CERT_FILE to a PEM bundle.",
        )
    return [f"-Djavax.net.ssl.trustStore={store}", "-Djavax.net.ssl.trustStoreType=JKS"]


def _suitable_java(program: str) -> Java | None:
    settings = probe([program, "-XshowSettings:properties", "-version"]) or ""
    version = re.search(r"java\.specification\.version = (\d+)", settings)
    home = re.search(r"java\.home = (.+)", settings)
    return Java(Path(home[1])) if version and home and int(version[1]) >= _OLDEST_JAVA else None
