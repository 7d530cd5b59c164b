"""The network that is trained: the base model's first layers, with outputs after every second one."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

from turnout.domain.kinds import ACTS, FLAGS, WORK_TYPES
from turnout.reading.encoder import EXITS
from turnout.reading.encoder_input import MAX_TOKENS, Situation

OUTPUTS = (len(ACTS), len(WORK_TYPES), len(FLAGS))
_DROPOUT = 0.1


class Network(nn.Module):
    def __init__(self, base: Any, base_rows: list[int]) -> None:
        super().__init__()
        width = base.config.hidden_size
        embeddings = base.embeddings
        self.attention_heads: int = base.config.num_attention_heads
        # Frozen, so that no row of the table can be shaped by one person's word.
        self.words = nn.Embedding.from_pretrained(embeddings.word_embeddings.weight[base_rows])
        places = (
            embeddings.position_embeddings.weight[:MAX_TOKENS] + embeddings.token_type_embeddings.weight[0]
        )
        self.places = nn.Parameter(places.detach().clone())
        self.situations = nn.Parameter(torch.zeros(len(Situation), width))
        self.norm = embeddings.LayerNorm
        self.layers = base.encoder.layer[: EXITS[-1]]
        self.exits = nn.ModuleList(nn.Linear(width, sum(OUTPUTS)) for _ in EXITS)
        self.topic = nn.Linear(width * len(EXITS), width)
        """Learns the twelve-layer model's sentence vector, which keeps topics apart. It is not shipped."""

    def forward(self, ids: Tensor, mask: Tensor, situations: Tensor) -> tuple[list[Tensor], Tensor]:
        """The logits at each exit, and the topic vector."""
        states = self.words(ids) + self.places[: ids.shape[1]] + self.situations[situations][:, None]
        states = self._drop(self.norm(states))
        shares = (mask / mask.sum(1, keepdim=True))[..., None]
        pooled = []
        for depth, layer in enumerate(self.layers, 1):
            states = self._layer(layer, states, mask[:, None, None, :])
            if depth in EXITS:
                pooled.append((states * shares).sum(1))
        logits = [head(self._drop(vector)) for head, vector in zip(self.exits, pooled, strict=True)]
        return logits, self.topic(torch.cat(pooled, 1))

    def _layer(self, layer: Any, states: Tensor, mask: Tensor) -> Tensor:
        """Written out, since the library's own signature changes between releases."""
        own, after = layer.attention.self, layer.attention.output
        query, key, value = (
            part(states).unflatten(2, (self.attention_heads, -1)).transpose(1, 2)
            for part in (own.query, own.key, own.value)
        )
        attended = nn.functional.scaled_dot_product_attention(query, key, value, mask)
        states = after.LayerNorm(states + self._drop(after.dense(attended.transpose(1, 2).flatten(2))))
        widened = nn.functional.gelu(layer.intermediate.dense(states))
        result: Tensor = layer.output.LayerNorm(states + self._drop(layer.output.dense(widened)))
        return result

    def _drop(self, values: Tensor) -> Tensor:
        return nn.functional.dropout(values, _DROPOUT, self.training)
