"""Merges flags, variables and the file, and explains what is wrong with the result."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from turnout.errors import ConfigError, suggestion
from turnout.settings.sources import CONFIG_VARIABLE, read_file, read_variables, variable_name

DEFAULT_FILE = Path("turnout.toml")

_ALIASES = {
    "normalizer_model": "INTENT_NORMALIZER_MODEL",
    "normalizer_max_chars": "INTENT_NORMALIZER_MAX_CHARS",
}
_PLAIN_WORDS = {
    "tuple_type": "should be a list",
    "list_type": "should be a list",
    "dict_type": "should be a table",
    "model_type": "should be a table",
    "string_type": "should be text in quotes",
    "extra_forbidden": "is not a key of this table",
    "missing": "is missing",
}

Model = TypeVar("Model", bound=BaseModel)


def load(model: type[Model], config: Path | str | None, flags: Mapping[str, Any]) -> Model:
    named = config or os.environ.get(CONFIG_VARIABLE)
    path = Path(named or DEFAULT_FILE)
    file = read_file(path, model.model_fields) if named or path.exists() else {}
    aliased = {key: value for key, name in _ALIASES.items() if (value := os.environ.get(name))}
    variables = read_variables(model)
    for key in flags.keys() - model.model_fields.keys():
        raise ConfigError(f"{key!r} is not a setting.{suggestion(key, model.model_fields)}")
    given = {key: value for key, value in flags.items() if value is not None}
    try:
        # Not merged by BaseSettings, which would mix a variable's table with the file's.
        return model.model_validate(file | aliased | variables | given)
    except ValidationError as error:
        places = {key: f"{path}: {key}" for key in file} | {key: _ALIASES[key] for key in aliased}
        places |= {key: variable_name(key) for key in variables} | {key: key for key in given}
        raise ConfigError("\n".join(_explain(problem, places) for problem in error.errors())) from None


def _explain(problem: ErrorDetails, places: Mapping[str, str]) -> str:
    """One line that names the value's place. It never repeats the value, which may be a secret."""
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if not problem["loc"]:
        return f"{message}."
    key, *inside = map(str, problem["loc"])
    place = ".".join([places.get(key, key), *inside])
    if plain := _PLAIN_WORDS.get(problem["type"]):
        return f"{place} {plain}."
    nearest = ""
    if problem["type"] == "literal_error":
        nearest = suggestion(str(problem["input"]), re.findall(r"'([^']+)'", message))
    if message.startswith("Input should"):
        return f"{place}{message.removeprefix('Input')}.{nearest}"
    return f"{place}: {message}."
