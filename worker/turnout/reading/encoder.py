"""The optional encoder: a fine-tuned MiniLM that gives a second opinion where the scorer is unsure."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np

from turnout.domain.kinds import READINGS
from turnout.errors import ConfigError
from turnout.reading.opinion import Opinion
from turnout.resources import DATA

MODEL_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"

_HEAD_TOKENS = 40
_TAIL_TOKENS = 24


def head_and_tail(ids: list[int]) -> list[int]:
    return ids if len(ids) <= _HEAD_TOKENS + _TAIL_TOKENS else ids[:_HEAD_TOKENS] + ids[-_TAIL_TOKENS:]


class Encoder:
    def __init__(self, folder: Path) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer
        except ModuleNotFoundError as error:
            raise ConfigError(
                f"The encoder needs {error.name}: install Turnout with its [encoder] extra."
            ) from None
        options = onnxruntime.SessionOptions()
        # Workers scale by processes, so a second thread would only take another worker's core.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(folder / MODEL_FILE), options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))

    def __call__(self, text: str) -> Opinion:
        """Rounded as a verdict records it, so that a replay blends the very same numbers."""
        ids = np.array([head_and_tail(self._tokenizer.encode(text).ids)])
        scores = self._session.run(None, {"ids": ids})[0][0].astype(float)
        odds = np.exp(scores - scores.max())
        chances = (odds / odds.sum()).round(4).tolist()
        return {str(reading): chance for reading, chance in zip(READINGS, chances, strict=True) if chance}


@cache
def shipped_encoder() -> Encoder:
    return Encoder(DATA / "encoder")
