"""Finds the data files that ship with the package, and reads those that a user names."""

import io
import json
import os
from pathlib import Path

from turnout.errors import ConfigError

DATA = Path(__file__).parent / "data"


def cache_dir() -> Path:
    """The user's cache folder for Turnout, or `TURNOUT_CACHE_DIR`."""
    import platformdirs

    chosen = os.environ.get("TURNOUT_CACHE_DIR")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("turnout")


def shipped_folder(name: str) -> Path:
    """`prolog` or `schemas`: inside the package in a wheel, at the top of a checkout."""
    packaged = DATA / name
    return packaged if packaged.is_dir() else Path(__file__).parents[2] / name


def read_text(path: Path) -> str:
    """UTF-8, -16 or -32 with any line endings. Bytes that are none of these become U+FFFD."""
    try:
        saved = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    return io.TextIOWrapper(io.BytesIO(saved), json.detect_encoding(saved), "replace").read()
