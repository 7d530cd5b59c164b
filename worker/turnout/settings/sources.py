"""Reads settings from turnout.toml and from the TURNOUT_ variables."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import BaseModel, create_model
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, EnvSettingsSource

from turnout.errors import ConfigError, suggestion
from turnout.resources import read_text

PREFIX = "TURNOUT_"
CONFIG_VARIABLE = "TURNOUT_CONFIG"

_NOT_SETTINGS = (CONFIG_VARIABLE, "TURNOUT_CACHE_DIR")
# Kubernetes describes every Service to every pod, so one called turnout-metrics sets TURNOUT_METRICS_PORT.
_SERVICE_LINK = re.compile(r"_SERVICE_(HOST|PORT\w*)=|_PORT_\d+_(TCP|UDP|SCTP)\w*=|_PORT=(tcp|udp|sctp)://")


def read_file(path: Path, fields: Mapping[str, FieldInfo]) -> dict[str, Any]:
    values = _parse_toml(path)
    for key, value in values.items():
        for name, inner in value.items() if isinstance(value, dict) else ():
            if name in fields and not isinstance(inner, dict | list):
                raise ConfigError(f"{path}: {name} is under [{key}]. Move it above the file's first table.")
        if key not in fields and "api_key" in key.lower():
            raise ConfigError(f"{path}: {key} is not a setting. Set the variable ANTHROPIC_API_KEY instead.")
        if key not in fields:
            raise ConfigError(f"{path}: {key!r} is not a setting.{suggestion(key, fields)}")
        if "\ufffd" in repr(value):
            raise ConfigError(f"{path}: the value of {key} is not UTF-8. Save the file as UTF-8.")
        if Path in _types(fields[key]) and isinstance(value, str):
            values[key] = path.parent.absolute() / Path(value).expanduser()
    return values


def _parse_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # The line itself is not shown: it may hold a password.
        raise ConfigError(f"{path} is not valid TOML: {error}.{_advice(str(error), text)}") from None
    except (RecursionError, ValueError):
        raise ConfigError(f"{path} is not valid TOML: a value is too long or too deeply nested.") from None


def _advice(problem: str, text: str) -> str:
    if "\\" in problem or "hex value" in problem:
        return " Put a Windows path in 'single quotes'."
    if any(mark in text for mark in "“”‘’\xa0"):
        return " The file has curly quotes or no-break spaces: type plain ones."
    if "Invalid value" in problem:
        return " Text needs quotes, and true and false are in lower case."
    return ""


def read_variables(model: type[BaseModel]) -> dict[str, Any]:
    known = [*map(variable_name, model.model_fields), *_NOT_SETTINGS]
    for name, value in os.environ.items():
        is_ours = name.startswith(PREFIX) and not _SERVICE_LINK.search(f"{name}={value}")
        if is_ours and name.upper() not in known:
            raise ConfigError(f"{name} is not a setting.{suggestion(name, known, PREFIX)}")
    settings: type[Any] = create_model("Variables", __base__=(model, BaseSettings))
    return _Variables(settings, env_prefix=PREFIX, env_ignore_empty=True, case_sensitive=False)()


def variable_name(key: str) -> str:
    return PREFIX + key.upper()


class _Variables(EnvSettingsSource):
    def prepare_field_value(self, name: str, field: FieldInfo, value: Any, is_complex: bool) -> Any:
        if value is None or _SERVICE_LINK.search(f"{variable_name(name)}={value}"):
            return None
        types, text = _types(field), value.strip()
        is_list = bool(types & {list, tuple, set, frozenset})
        if is_list and not text.startswith("["):
            return [item.strip() for item in text.split(",") if item.strip()]
        if is_list or dict in types:
            try:
                return json.loads(text)
            except (ValueError, RecursionError):
                raise ConfigError(f"{variable_name(name)} is not valid JSON.") from None
        # An env file saved on Windows leaves a carriage return on every value.
        return value.rstrip("\r\n") or None


def _types(field: FieldInfo) -> set[Any]:
    """The outer types that a setting takes: `tuple[str, ...] | None` gives tuple and NoneType."""
    annotation = field.annotation
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    return {get_origin(member) or member for member in members}
