"""Every setting is a key in `turnout.toml` and a variable `TURNOUT_<KEY>`."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from turnout.settings.claude import ClaudeSettings
from turnout.settings.deciding import DecidingSettings
from turnout.settings.integrations import IntegrationSettings
from turnout.settings.kafka import KafkaSettings
from turnout.settings.server import ServerSettings


class Settings(DecidingSettings, ClaudeSettings, KafkaSettings, ServerSettings, IntegrationSettings):
    """`Settings()` holds the defaults, and reads neither file nor environment."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)

    @property
    def names_brokers(self) -> bool:
        """A command that can do without Kafka uses it only if it was given brokers."""
        return "bootstrap_servers" in self.model_fields_set


def load_settings(config: Path | str | None = None, **flags: Any) -> Settings:
    """A flag beats a variable, which beats the file. A flag that is None was not given.

    The file is `config`, else the one that TURNOUT_CONFIG names, else `turnout.toml` if the working folder
    has one. Raises ConfigError, which says where each unusable value came from.
    """
    from turnout.settings.loader import load

    return load(Settings, config, flags)
