"""Writes the tables of docs/settings.md from the settings: python -m tests.support.settings_page"""

import json
from pathlib import Path
from typing import Literal, get_args, get_origin

from turnout.settings import (
    ClaudeSettings,
    DecidingSettings,
    IntegrationSettings,
    KafkaSettings,
    ServerSettings,
)

PAGE = Path(__file__).parents[2] / "docs" / "settings.md"
SECTIONS = {
    "Deciding": DecidingSettings,
    "Models": ClaudeSettings,
    "Kafka and the worker": KafkaSettings,
    "The HTTP server": ServerSettings,
    "The hook and the bridge": IntegrationSettings,
}


def page():
    introduction = PAGE.read_text().partition("\n## ")[0]
    return introduction + "".join(_section(title, model) for title, model in SECTIONS.items())


def _section(title, model):
    rows = [
        f"| `{name}` | {_default(field)} | {_meaning(field)} |\n"
        for name, field in model.model_fields.items()
    ]
    return f"\n## {title}\n\n| Key | Default | Meaning |\n| --- | --- | --- |\n" + "".join(rows)


def _default(field):
    return "" if field.default in (None, {}) else f"`{json.dumps(field.default, default=dict)}`"


def _meaning(field):
    if get_origin(field.annotation) is not Literal:
        return field.description
    return f"{field.description} One of {', '.join(f'`{choice}`' for choice in get_args(field.annotation))}."


if __name__ == "__main__":
    PAGE.write_text(page())
