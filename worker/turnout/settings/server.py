"""Settings of the HTTP server, and of corrections."""

from pathlib import Path

import platformdirs
from pydantic import BaseModel, Field, SecretStr


class ServerSettings(BaseModel):
    server_host: str = Field(
        default="127.0.0.1",
        min_length=1,
        description="Where `turnout serve` listens. Any address but loopback needs `server_token`.",
    )
    server_port: int = Field(default=8787, ge=0, lt=2**16, description="Its port; 0 takes a free one.")
    server_token: SecretStr | None = Field(
        default=None, description="The bearer token that the server asks for, and its clients send."
    )
    server_max_body: int = Field(default=2**20, ge=1_024, description="Bytes in a request's body.")
    server_max_calls: int = Field(default=256, gt=0, description="Requests under way at once.")
    server_timeout: float = Field(
        default=30, gt=0, description="Seconds that a request waits for its body, and for Kafka's verdict."
    )
    data_dir: Path | None = Field(
        default=None,
        description="The folder of the server's store and of the labels; the user's data folder if unset.",
    )
    store_max_mb: int = Field(
        default=512, ge=2, description="The store's size, beyond which its oldest records are deleted."
    )
    labels_file: Path | None = Field(
        default=None, description="Where corrections and reviews go; `labels.jsonl` in `data_dir` if unset."
    )


def data_dir(settings: ServerSettings) -> Path:
    return (settings.data_dir or platformdirs.user_data_path("turnout")).expanduser()
