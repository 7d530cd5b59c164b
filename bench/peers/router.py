"""semantic-router over quantized MiniLM, with a route for each of Turnout's readings.

Run as a module, it fetches the model.
"""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import orjson
from semantic_router import IndexedRouter, Route
from semantic_router.encoders import DenseEncoder
from tokenizers import Tokenizer

from bench import ROOT

_MODEL = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_FOLDER = Path(sys.prefix, "minilm")
# Both are small, which favours the router's speed.
_MAX_TOKENS = 128
_EXAMPLES = 20


class MiniLM(DenseEncoder):
    session: Any
    tokenizer: Any

    def __call__(self, docs: list[str]) -> list[list[float]]:
        return [self._embed(doc) for doc in docs]

    async def acall(self, docs: list[str]) -> list[list[float]]:
        """On one core, the thread that the router would otherwise use only costs time."""
        return self(docs)

    def _embed(self, text: str) -> list[float]:
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        pooled = self.session.run(None, inputs)[0][0].mean(axis=0)
        vector: list[float] = (pooled / np.linalg.norm(pooled)).tolist()
        return vector


def build_router(routes: list[Route] | None = None) -> IndexedRouter:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(_FOLDER / _WEIGHTS), options, ["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(str(_FOLDER / _TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return IndexedRouter(MiniLM(name=_MODEL, session=session, tokenizer=tokenizer), routes or _routes())


async def route_of(router: IndexedRouter, text: str) -> str:
    choice = await router.acall(text)
    return str(choice.name or "unclear")


def _routes() -> list[Route]:
    examples = defaultdict(list)
    for path in sorted(ROOT.glob("training/*.jsonl")):
        for turn in map(orjson.loads, path.read_bytes().splitlines()):
            if label := turn.get("label"):
                examples[(label.get("work") or [label["act"]])[0]].append(turn["text"])
    return [Route(name=name, utterances=texts[:_EXAMPLES]) for name, texts in examples.items()]


if __name__ == "__main__":
    from huggingface_hub import hf_hub_download

    for file in (_WEIGHTS, _TOKENIZER):
        hf_hub_download(_MODEL, file, local_dir=_FOLDER)
