"""Fine-tunes MiniLM on labelled turns, and writes the optional encoder as quantized ONNX.

pip install torch transformers onnx onnxruntime
python training/fit_encoder.py worker/turnout/data/encoder LABELLED.jsonl training/*.jsonl
"""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModel, AutoTokenizer

from turnout.domain.kinds import READINGS
from turnout.evaluation.labelled import read_examples
from turnout.reading.encoder import MODEL_FILE, TOKENIZER_FILE, head_and_tail
from turnout.training.targets import counts_of, target_of

BASE = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS = 3
BATCH = 32


class Row(NamedTuple):
    ids: list[int]
    target: list[float]
    count: float


class Classifier(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(BASE, attn_implementation="eager")
        # Frozen, so that no row of the table can be shaped by one person's word.
        self.encoder.embeddings.word_embeddings.weight.requires_grad_(False)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(READINGS))

    def forward(self, ids: torch.Tensor, mask: torch.Tensor | None = None) -> Any:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        if mask is None:
            return self.head(states.mean(1))
        return self.head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


def batches(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Shuffled batches of turns of about one length, which wastes little on padding."""
    ordered = sorted(rows, key=lambda row: len(row.ids) * random.uniform(0.8, 1.2))
    starts = list(range(0, len(ordered), BATCH))
    random.shuffle(starts)
    return (ordered[start : start + BATCH] for start in starts)


def train(rows: Sequence[Row]) -> Classifier:
    model = Classifier().train()
    groups = [
        {"params": model.encoder.parameters(), "lr": 1e-4},
        {"params": model.head.parameters(), "lr": 2e-3},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    steps = EPOCHS * (len(rows) // BATCH + 1)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda at: min(at / 0.08, (steps - at) / 0.92) / steps
    )
    for epoch in range(EPOCHS):
        for batch in batches(rows):
            width = max(len(row.ids) for row in batch)
            ids = torch.tensor([row.ids + [0] * (width - len(row.ids)) for row in batch])
            scores = model(ids, (ids != 0).long())
            losses = -(scores.log_softmax(1) * torch.tensor([row.target for row in batch])).sum(1)
            (losses @ torch.tensor([row.count for row in batch]) / BATCH).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        print(f"Epoch {epoch + 1} of {EPOCHS} is done.", flush=True)
    return model.eval()


def export(model: Classifier, path: Path) -> None:
    with TemporaryDirectory() as scratch:
        whole = Path(scratch, "whole.onnx")
        sample = (torch.ones((1, 8), dtype=torch.long),)
        axes = {"ids": {1: "length"}}
        torch.onnx.export(model, sample, whole, input_names=["ids"], dynamic_axes=axes, dynamo=False)
        # Seven-bit weights do not overflow on processors without VNNI.
        quantize_dynamic(whole, path, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)


def main(folder: Path, files: Sequence[str]) -> None:
    random.seed(0)
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    examples = read_examples(*files)
    rows = [
        Row(head_and_tail(tokenizer.encode(example.turn.text).ids), target_of(example.label), count)
        for example, count in zip(examples, counts_of(examples), strict=True)
    ]
    model = train(rows)
    folder.mkdir(exist_ok=True)
    tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    export(model, folder / MODEL_FILE)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
