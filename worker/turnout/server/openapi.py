"""The OpenAPI document: schemas/openapi.json, with the schemas that it refers to copied in."""

import re
from typing import Any

import orjson

from turnout.resources import shipped_folder

_FILE_REFERENCE = re.compile(r'"\./(\w+)\.schema\.json"')


def openapi() -> dict[str, Any]:
    """One file with every schema under `components`, which is what client generators want."""
    folder = shipped_folder("schemas")
    text = (folder / "openapi.json").read_text(encoding="utf-8")
    document: dict[str, Any] = orjson.loads(_FILE_REFERENCE.sub(r'"#/components/schemas/\1"', text))
    schemas = document["components"]["schemas"]
    for name in sorted(set(_FILE_REFERENCE.findall(text))):
        source = (folder / f"{name}.schema.json").read_text(encoding="utf-8")
        schema = orjson.loads(source.replace('"#/definitions/', f'"#/components/schemas/{name}_'))
        del schema["$schema"]
        schemas |= {f"{name}_{part}": each for part, each in schema.pop("definitions", {}).items()}
        schemas[name] = schema
    return document
