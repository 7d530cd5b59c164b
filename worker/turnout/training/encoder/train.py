"""The training loop."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from turnout.evaluation.labelled import Example
from turnout.reading.encoder_input import Situation, token_ids
from turnout.training.encoder.network import OUTPUTS, Network
from turnout.training.encoder.rows import UNKNOWN, Row, epoch_of, rows_of
from turnout.training.encoder.vocabulary import cut_vocabulary

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Weights = dict[str, Tensor]

_BATCH_TOKENS = 1_100
_BATCH_ROWS = 64
_TYPICAL_ROWS = 48
_LEARNING_RATE = 1.8e-4
_HEAD_LEARNING_RATE = 2e-3
_WARM_UP = 0.06
_EXIT_WEIGHTS = (0.15, 0.3, 1.0)
_BACK_TO_BASE = 0.1
_TOPIC_WEIGHT = 1.0
_TOPIC_ROWS = 9_000
_TOPIC_TOKENS = range(6, 25)
_TOKEN_DROPOUT = 0.06
_MIN_TOKENS_TO_DROP = 14
_SITUATION_NOISE = 0.3


@dataclass(frozen=True, slots=True)
class Recipe:
    epochs: int
    checkpoint: Path | None = None
    """Written after each epoch. A run that finds it goes on from there."""


def train(examples: Sequence[Example], recipe: Recipe, say: Callable[[str], None]) -> tuple[Network, bytes]:
    """The trained network, and its SentencePiece model."""
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    rows = list(rows_of(examples))
    pieces = Path(hf_hub_download(BASE, "sentencepiece.bpe.model")).read_bytes()
    vocabulary = cut_vocabulary(pieces, (row.text for row in rows))
    tokenizer = SentencePieceProcessor(model_proto=vocabulary.model)
    ids = [token_ids(tokenizer, row.text) for row in rows]
    base = AutoModel.from_pretrained(BASE).to(device).eval()
    saved = torch.load(recipe.checkpoint) if recipe.checkpoint and recipe.checkpoint.exists() else None
    topics = saved["topics"] if saved else _teacher_topics(base, vocabulary.base_rows, ids)
    network = Network(base, vocabulary.base_rows).to(device).train()
    pretrained = _copy(network)
    late: list[Weights] = saved["late"] if saved else []
    optimizer = _optimizer(network)
    rates = [group["lr"] for group in optimizer.param_groups]
    if saved:
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
    for epoch in range(saved["epochs"] if saved else 0, recipe.epochs):
        chance = random.Random(epoch)
        torch.manual_seed(epoch)
        batches, total = _batches(epoch_of(rows, epoch), ids, chance), 0.0
        for step, batch in enumerate(batches):
            done = (epoch + (step + 0.5) / len(batches)) / recipe.epochs
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            tokens = [_with_dropout(ids[at], chance) for at in batch]
            loss = _loss(
                network, [rows[at] for at in batch], tokens, [topics.get(at) for at in batch], chance
            )
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.item()
        say(f"Epoch {epoch + 1} of {recipe.epochs}: loss {total / len(batches):.3f}")
        if epoch >= recipe.epochs // 2:
            late.append(_copy(network))
        if recipe.checkpoint:
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
            partial = recipe.checkpoint.with_suffix(".part")
            torch.save({**state, "topics": topics, "late": late, "epochs": epoch + 1}, partial)
            partial.replace(recipe.checkpoint)
    network.load_state_dict(_averaged(late, pretrained), strict=False)
    return network.cpu().eval(), vocabulary.model


def _copy(network: Network) -> Weights:
    return {name: each.detach().clone() for name, each in network.named_parameters() if each.requires_grad}


def _averaged(late: Sequence[Weights], pretrained: Weights) -> Weights:
    """The mean of the later epochs, moved a little toward the base model. Both curb overconfidence."""
    means = {name: torch.stack([each[name] for each in late]).mean(0) for name in pretrained}
    return {
        name: mean if name.startswith(("exits", "topic")) else mean.lerp(pretrained[name], _BACK_TO_BASE)
        for name, mean in means.items()
    }


def _optimizer(network: Network) -> torch.optim.AdamW:
    heads = [*network.exits.parameters(), *network.topic.parameters()]
    body = [*network.layers.parameters(), *network.norm.parameters(), network.places, network.situations]
    groups = [{"params": body, "lr": _LEARNING_RATE}, {"params": heads, "lr": _HEAD_LEARNING_RATE}]
    return torch.optim.AdamW(groups, weight_decay=0.05, fused=True)


@torch.no_grad()
def _teacher_topics(base: Any, base_rows: list[int], ids: Sequence[list[int]]) -> dict[int, Tensor]:
    """The sentence vectors of all twelve layers, for a sample of the rows."""
    short = [at for at, each in enumerate(ids) if len(each) in _TOPIC_TOKENS]
    chance = random.Random(0)
    topics: dict[int, Tensor] = {}
    for batch in _batches(chance.sample(short, min(_TOPIC_ROWS, len(short))), ids, chance):
        tokens, mask = _padded([[base_rows[each] for each in ids[at]] for at in batch], base.device)
        states = base(input_ids=tokens, attention_mask=mask.long()).last_hidden_state
        topics.update(zip(batch, functional.normalize((states * mask[..., None]).sum(1)), strict=True))
    return topics


def _batches(chosen: list[int], ids: Sequence[list[int]], chance: random.Random) -> list[list[int]]:
    """Shuffled batches of about one length, which wastes little on padding."""
    batches: list[list[int]] = [[]]
    for at in sorted(chosen, key=lambda at: len(ids[at]) + chance.uniform(0, 2)):
        if len(batches[-1]) >= min(_BATCH_ROWS, _BATCH_TOKENS // len(ids[at])):
            batches.append([])
        batches[-1].append(at)
    chance.shuffle(batches)
    return batches


def _with_dropout(ids: list[int], chance: random.Random) -> list[int]:
    """A short turn is kept whole, since one "not" may be all its meaning."""
    if len(ids) < _MIN_TOKENS_TO_DROP:
        return ids
    return [*ids[:3], *(each for each in ids[3:-3] if chance.random() > _TOKEN_DROPOUT), *ids[-3:]]


def _padded(ids: Sequence[list[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    tokens = pad_sequence([torch.tensor(each) for each in ids], batch_first=True, padding_value=-1).to(device)
    return tokens.clamp(min=0), tokens >= 0


def _loss(
    network: Network,
    rows: Sequence[Row],
    ids: Sequence[list[int]],
    topics: Sequence[Tensor | None],
    chance: random.Random,
) -> Tensor:
    device = network.places.device
    # Written stop orders nearly all have a context, so a true situation alone would give them away.
    situations = [
        chance.choice(list(Situation)) if chance.random() < _SITUATION_NOISE else row.situation
        for row in rows
    ]
    exits, topic = network(*_padded(ids, device), torch.tensor(situations, device=device))
    acts, works, flags = (
        torch.tensor([getattr(row, name) for row in rows], device=device) for name in ("act", "work", "flags")
    )
    loss = torch.zeros((), device=device)
    for weight, logits in zip(_EXIT_WEIGHTS, exits, strict=True):
        act, work, flag = logits.split(OUTPUTS, 1)
        loss += weight * functional.cross_entropy(act, acts, reduction="sum", label_smoothing=0.02)
        loss -= (
            weight * 0.7 * (work.log_softmax(1) * (0.97 * works + 0.03 * works.mean(1, keepdim=True))).sum()
        )
        known = (flags != UNKNOWN).float()
        loss += (
            weight * 0.5 * functional.binary_cross_entropy_with_logits(flag, flags, known, reduction="sum")
        )
    if taught := {at: vector for at, vector in enumerate(topics) if vector is not None}:
        likeness = functional.cosine_similarity(topic[list(taught)], torch.stack(list(taught.values())))
        loss += _TOPIC_WEIGHT * (1 - likeness).sum()
    return loss / _TYPICAL_ROWS
