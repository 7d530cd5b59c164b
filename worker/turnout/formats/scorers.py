"""A fitted scorer on disk: gzipped JSON, with no code in it."""

from __future__ import annotations

import gzip
import zlib
from base64 import b64decode, b64encode
from hashlib import sha256
from typing import Any

import numpy as np
import orjson

from turnout.domain.kinds import READINGS
from turnout.errors import ConfigError
from turnout.reading.scorer import VARIANTS, Adapter, Head, Layout, Scorer

FORMAT = "turnout.scorer.v1"
_LITTLE_ENDIAN_INT16 = "<i2"
_LITTLE_ENDIAN_FLOAT32 = "<f4"


def encode_scorer(scorer: Scorer) -> bytes:
    # Format 1 calls the inverse temperature "sharpness", and the discount for unknown phrasing "doubt".
    heads = {
        variant: {
            "sharpness": head.inverse_temperature,
            "doubt": head.unknown_discount,
            "weights": b64encode(head.weights.astype(_LITTLE_ENDIAN_INT16).tobytes()).decode(),
        }
        for variant, head in scorer.heads.items()
    }
    readings = [str(reading) for reading in READINGS]
    document: dict[str, Any] = {
        "format": FORMAT,
        "readings": readings,
        "features": list(scorer.layout.names),
        "heads": heads,
    }
    if adapter := scorer.adapter:
        weights = b64encode(adapter.weights.astype(_LITTLE_ENDIAN_FLOAT32).tobytes()).decode()
        document["adapter"] = {"encoder": adapter.encoder, "readings": adapter.readings, "weights": weights}
    return gzip.compress(orjson.dumps(document), mtime=0)


def decode_scorer(data: bytes) -> Scorer:
    try:
        plain = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        document = orjson.loads(plain)
        if document["format"] != FORMAT:
            raise ConfigError(f"its format is not {FORMAT}. If a newer Turnout fitted it, upgrade this one.")
        names = [str(name) for name in document["features"]]
        heads = {variant: _head(document["heads"][variant], len(names)) for variant in VARIANTS}
        adapter = _adapter(document["adapter"]) if "adapter" in document else None
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise ConfigError("it is damaged, or not a scorer that `turnout fit` wrote.") from error
    return Scorer(Layout(names), heads, sha256(plain).hexdigest()[:16], adapter)


def _head(stored: dict[str, Any], features: int) -> Head:
    weights = np.frombuffer(b64decode(stored["weights"]), _LITTLE_ENDIAN_INT16).reshape(
        features, len(READINGS)
    )
    head = Head(weights, float(stored["sharpness"]), float(stored["doubt"]))
    if head.inverse_temperature <= 0 or head.unknown_discount > 1:
        raise ValueError("calibration out of range")
    return head


def _adapter(stored: dict[str, Any]) -> Adapter:
    readings = tuple(map(str, stored["readings"]))
    weights = np.frombuffer(b64decode(stored["weights"]), _LITTLE_ENDIAN_FLOAT32).reshape(-1, len(readings))
    if not np.isfinite(weights).all():
        raise ValueError("weights out of range")
    return Adapter(str(stored["encoder"]), readings, weights)
