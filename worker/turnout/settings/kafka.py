"""Settings of the worker and its broker."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr

MAX_TOPIC_NAME = 249
_ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(?::([0-9]{1,5}))?")


def _addresses(value: str) -> str:
    addresses = [address.strip() for address in value.split(",")]
    for address in addresses:
        match = _ADDRESS.fullmatch(address)
        if match is None or not 0 < int(match[2] or 9092) < 2**16:
            raise ValueError("must be host:port, or several joined by commas, with no scheme")
    return ",".join(addresses)


def _topic(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]+", value) or len(value) > MAX_TOPIC_NAME or value in (".", ".."):
        raise ValueError(
            f"a topic's name is 1 to {MAX_TOPIC_NAME} letters, digits, dots, dashes and underscores"
        )
    return value


def _extensions(value: dict[str, str]) -> dict[str, str]:
    for name, text in value.items():
        if not re.fullmatch(r"[A-Za-z]+", name) or name == "auth" or not re.fullmatch(r"[ -~]+", text):
            raise ValueError("a name is letters, other than auth, and its value is printable ASCII")
    return value


_Topic = Annotated[str, AfterValidator(_topic)]
_AnyCase = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)


class KafkaSettings(BaseModel):
    bootstrap_servers: Annotated[str, AfterValidator(_addresses)] = Field(
        default="localhost:9092", description="The brokers, as host:port,host:port."
    )
    group: str = Field(default="turnout", min_length=1, max_length=255, description="The consumer group.")
    turns_topic: _Topic = Field(default="chat.turns", description="Where turns are read.")
    dispatch_topic: _Topic = Field(default="chat.dispatch", description="Where verdicts are written.")
    dead_topic: _Topic = Field(default="chat.turns.dead", description="Where unreadable records are written.")
    feedback_topic: _Topic = Field(default="chat.feedback", description="Where corrections are sent.")
    interrupts: bool = Field(
        default=True, description="Whether to signal stop orders ahead of their verdicts."
    )
    interrupts_topic: _Topic = Field(
        default="chat.interrupts", description="Where those signals are written."
    )
    partitions: int = Field(default=4, gt=0, description="Partitions of a turns topic that Turnout creates.")
    replication_factor: int | None = Field(
        default=None,
        gt=0,
        description="Copies of a topic that Turnout creates; if unset, as the turns topic has, or up to 3.",
    )

    security_protocol: Annotated[Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"], _AnyCase] = Field(
        default="PLAINTEXT", description="How the brokers are reached."
    )
    ssl_ca_file: Path | None = Field(
        default=None, description="The authorities to trust, in PEM, in place of the system's."
    )
    ssl_cert_file: Path | None = Field(default=None, description="The client's certificate, in PEM.")
    ssl_key_file: Path | None = Field(default=None, description="Its key, if that is in a file of its own.")
    ssl_key_password: SecretStr | None = Field(default=None, description="The password of that key.")
    sasl_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"], _AnyCase
    ] = Field(default="PLAIN", description="How to log in, under a SASL protocol.")
    sasl_username: str | None = Field(default=None, description="The user, or the OAuth client's id.")
    sasl_password: SecretStr | None = Field(
        default=None, description="The password, or the OAuth client's secret."
    )
    sasl_token_file: Path | None = Field(
        default=None, description="A file with an OAUTHBEARER token, read for each new connection."
    )
    sasl_token_url: str | None = Field(
        default=None, pattern=r"^https?://", description="An OAuth endpoint that grants client credentials."
    )
    sasl_token_scope: str | None = Field(default=None, description="The scope to ask that endpoint for.")
    sasl_extensions: Annotated[dict[str, str], AfterValidator(_extensions)] = Field(
        default={}, description="Sent with an OAUTHBEARER token, such as Confluent's `logicalCluster`."
    )
    sasl_aws_region: str | None = Field(
        default=None, description="The region of an `AWS_MSK_IAM` login; if unset, `AWS_REGION`."
    )

    max_turn_age: float = Field(
        default=3_600,
        ge=0,
        description="Seconds after which a request or go-ahead is asked about, not run; 0 for no limit.",
    )
    thread_ttl: float = Field(
        default=7 * 86_400,
        gt=0,
        description="Seconds of record time after which a silent thread is forgotten.",
    )
    commit_interval: float = Field(
        default=0, ge=0, le=5, description="The least seconds between a partition's transactions."
    )
    max_in_flight: int = Field(
        default=1_000, gt=0, le=20_000, description="Records of a partition that may wait for a transaction."
    )
    max_batch_bytes: int = Field(
        default=16 * 2**20,
        ge=2 * 2**20,
        le=2**30,
        description="The most that a compressed batch of turns may hold. A larger one is dead-lettered.",
    )
    session_timeout: float = Field(
        default=10, ge=0.5, description="Seconds of silence after which the group drops a worker."
    )
    stall_timeout: float = Field(
        default=60, gt=0, description="Seconds without progress after which `/healthz` fails."
    )
    recovery_timeout: float = Field(
        default=300, gt=0, description="Seconds without progress after which a failing worker exits."
    )
    processes: int = Field(default=1, gt=0, le=256, description="Worker processes that `turnout run` starts.")
    metrics_host: str = Field(
        default="127.0.0.1",
        min_length=1,
        description="Where metrics and health listen; `0.0.0.0` in a container.",
    )
    metrics_port: int = Field(default=9464, ge=0, lt=2**16, description="Their port; 0 takes a free one.")
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        default="info", description="The least serious of the worker's logs to show."
    )
