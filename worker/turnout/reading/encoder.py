"""The encoder: six layers of a multilingual MiniLM, fine-tuned, with outputs after every second layer."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from turnout.reading.blend import Calibration, Weights
from turnout.reading.encoder_input import Situation, token_ids
from turnout.resources import DATA

EXITS = (2, 4, 6)
TOKENIZER_FILE = "pieces.model"
WORDS_FILE = "words.npy"
BACKGROUND_FILE = "background.npz"
CALIBRATION_FILE = "calibration.json"

Vector = NDArray[np.float32]


def layers_file(exit_layer: int) -> str:
    return f"to-layer-{exit_layer}.onnx"


class Exit(NamedTuple):
    layers: int
    chances: list[float]
    """In the order of READINGS."""
    flags: list[float]
    """In the order of FLAGS."""
    pooled: Vector


class Encoder:
    """It reads one turn at a time, since a batch would share its quantization, and so change the result."""

    def __init__(self, folder: Path) -> None:
        # Recent builds report usage to their maker unless this is set before they load.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from sentencepiece import SentencePieceProcessor

        options = onnxruntime.SessionOptions()
        # Workers scale by processes, so a second thread would only take another worker's core.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # The graphs are fused already, and the optimizer would only bring back slower kernels.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self.folder = folder
        self._sessions: list[Any] = [
            onnxruntime.InferenceSession(str(folder / layers_file(each)), options, ["CPUExecutionProvider"])
            for each in EXITS
        ]
        self._tokenizer = SentencePieceProcessor(model_proto=(folder / TOKENIZER_FILE).read_bytes())
        # Mapped, so that workers share it and rows that nobody types are never read.
        self._words = np.asarray(np.load(folder / WORDS_FILE, mmap_mode="r"))

    def exits(self, text: str, situation: Situation = Situation.UNKNOWN) -> Iterator[Exit]:
        """Deeper layers run only as their exit is asked for."""
        ids = np.array(token_ids(self._tokenizer, text))
        inputs = {"words": self._words[ids], "ids": ids, "situation": np.array(int(situation))}
        for layers, session in zip(EXITS, self._sessions, strict=True):
            states, chances, flags, pooled = session.run(None, inputs)
            yield Exit(layers, chances.tolist(), flags.tolist(), pooled)
            inputs = {"states": states}


def vector_of(exits: list[Exit]) -> Vector:
    """What a text is about, from every exit: fine-tuning leaves more of the topic in the lower layers."""
    return np.concatenate([each.pooled / np.linalg.norm(each.pooled) for each in exits])


SHIPPED = DATA / "encoder"


@cache
def shipped_encoder() -> Encoder:
    return Encoder(SHIPPED)


def load_calibration(folder: Path) -> Calibration:
    stored = orjson.loads((folder / CALIBRATION_FILE).read_bytes())
    by_exit = {each: Weights(**stored[f"layer {each}"]) for each in EXITS}
    return Calibration(stored["version"], by_exit, Weights(**stored["rewrite"]))
