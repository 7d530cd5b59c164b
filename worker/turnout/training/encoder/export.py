"""Writes a trained network as the files that `reading.encoder` loads.

The graphs are built from ONNX Runtime's fused operators, since tracing leaves many small ones.
"""

from __future__ import annotations

from itertools import count, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from turnout.reading.encoder import EXITS, TOKENIZER_FILE, WORDS_FILE, layers_file
from turnout.training.encoder.network import OUTPUTS, Network

_FUSED = "com.microsoft"
_LARGEST_WEIGHT = 63
"""Seven-bit weights do not overflow on processors without VNNI."""


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names = (f"v{number}" for number in count())

    def constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, name := next(self._names)))
        return name

    def apply(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """An input that is not the name of a value becomes a constant."""
        return self.apply_all([name or next(self._names)], operator, *inputs, **attributes)[0]

    def apply_all(self, outputs: list[str], operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def split(self, value: str, sizes: tuple[int, ...]) -> list[str]:
        return self.apply_all([next(self._names) for _ in sizes], "Split", value, np.array(sizes), axis=-1)

    def linear(self, value: str, *parts: Any) -> str:
        weights, scales = _quantized(torch.cat([part.weight for part in parts]), _LARGEST_WEIGHT)
        bias = torch.cat([part.bias for part in parts])
        return self.apply("DynamicQuantizeMatMul", value, weights.T, scales, "", bias, domain=_FUSED)

    def add_and_norm(self, value: str, skipped: str, norm: Any) -> str:
        """Not SkipLayerNormalization, whose kernel is not vectorized."""
        summed = self.apply("Add", value, skipped)
        return self.apply("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)


def export(network: Network, tokenizer: bytes, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    words, scales = _quantized(network.words.weight, 127)
    np.save(folder / WORDS_FILE, words)
    (folder / TOKENIZER_FILE).write_bytes(tokenizer)
    for (start, end), head in zip(pairwise((0, *EXITS)), network.exits, strict=True):
        graph = _Graph()
        states = "states" if start else _embed(graph, network, scales)
        for layer in network.layers[start:end]:
            states = _layer(graph, layer, states, network.attention_heads)
        _outputs(graph, head, states)
        onnx.save(_model(graph, words.shape[1], is_first=not start), folder / layers_file(end))


def _quantized(weights: torch.Tensor, largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and a scale for each row."""
    values = weights.detach().numpy()
    scales = np.abs(values).max(axis=1).clip(1e-8) / np.float32(largest)
    return np.round(values / scales[:, None]).astype(np.int8), scales


def _embed(graph: _Graph, network: Network, scales: NDArray[np.float32]) -> str:
    words = graph.apply("Cast", "words", to=TensorProto.FLOAT)
    words = graph.apply("Mul", words, graph.apply("Gather", scales[:, None], "ids"))
    places = graph.apply("Slice", network.places, [0], graph.apply("Shape", "ids"))
    places = graph.apply("Add", places, graph.apply("Gather", network.situations, "situation"))
    batches = [graph.apply("Unsqueeze", each, [0]) for each in (words, places)]
    return graph.add_and_norm(batches[0], batches[1], network.norm)


def _layer(graph: _Graph, layer: Any, states: str, heads: int) -> str:
    own, after = layer.attention.self, layer.attention.output
    projected = graph.split(
        graph.linear(states, own.query, own.key, own.value), (own.query.out_features,) * 3
    )
    attended = graph.apply("MultiHeadAttention", *projected, num_heads=heads, domain=_FUSED)
    states = graph.add_and_norm(graph.linear(attended, after.dense), states, after.LayerNorm)
    widened = graph.apply("FastGelu", graph.linear(states, layer.intermediate.dense), domain=_FUSED)
    return graph.add_and_norm(graph.linear(widened, layer.output.dense), states, layer.output.LayerNorm)


def _outputs(graph: _Graph, head: Any, states: str) -> None:
    graph.apply("Identity", states, name="next_states")
    pooled = graph.apply("ReduceMean", states, axes=[0, 1], keepdims=0, name="pooled")
    act, work, flags = graph.split(
        graph.apply("Add", graph.apply("MatMul", pooled, head.weight.T), head.bias), OUTPUTS
    )
    request, others = graph.split(graph.apply("Softmax", act), (1, OUTPUTS[0] - 1))
    graph.apply(
        "Concat", graph.apply("Mul", graph.apply("Softmax", work), request), others, axis=0, name="chances"
    )
    graph.apply("Sigmoid", flags, name="flags")


def _model(graph: _Graph, width: int, *, is_first: bool) -> onnx.ModelProto:
    value = helper.make_tensor_value_info
    inputs = [value("states", TensorProto.FLOAT, [1, "tokens", width])]
    if is_first:
        inputs = [
            value("words", TensorProto.INT8, ["tokens", width]),
            value("ids", TensorProto.INT64, ["tokens"]),
            value("situation", TensorProto.INT64, []),
        ]
    outputs = [value(name, TensorProto.FLOAT, None) for name in ("next_states", "chances", "flags", "pooled")]
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
