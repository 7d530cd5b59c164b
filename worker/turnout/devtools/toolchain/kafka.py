"""Apache Kafka's own jars, resolved by Maven."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from turnout.devtools.toolchain.cache import cached
from turnout.devtools.toolchain.java import Java, ensure_java, ensure_maven, trust_options
from turnout.devtools.toolchain.steps import announce, run_step

KAFKA_VERSION = "4.3.2"

_COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_POM = f"""\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>turnout</groupId> <artifactId>broker</artifactId> <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId> <artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId> <artifactId>slf4j-simple</artifactId> <version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
"""


@dataclass(frozen=True)
class Kafka:
    """What it takes to run Kafka's classes."""

    java: Path
    jars: Path

    def command(self, *arguments: str) -> list[str]:
        """The command line for `arguments`: Java's options, a main class, then its own."""
        return [str(self.java), "-cp", str(self.jars / "*"), *arguments]


def ensure_kafka() -> Kafka:
    """Return Kafka's jars and a Java to run them."""
    java = ensure_java()
    return Kafka(java.program, cached(f"kafka-{KAFKA_VERSION}", lambda jars: _download(java, jars)))


def _download(java: Java, jars: Path) -> None:
    maven = ensure_maven(java)
    announce(f"Downloading Apache Kafka {KAFKA_VERSION} from Maven Central into {jars}")
    with tempfile.TemporaryDirectory(dir=jars) as folder:
        scratch = Path(folder)
        (scratch / "pom.xml").write_text(_POM)
        run_step(
            [
                maven,
                "--batch-mode",
                "--strict-checksums",
                *trust_options(java, scratch),
                f"-Dmaven.repo.local={scratch / 'repository'}",
                f"-DoutputDirectory={jars}",
                "-DincludeScope=runtime",
                _COPY_DEPENDENCIES,
            ],
            cwd=scratch,
            env=java.environment(),
            failure=f"Cannot get Apache Kafka {KAFKA_VERSION} from Maven Central. Check the network and "
            "try again. Maven reads a proxy or a mirror from ~/.m2/settings.xml.",
        )
