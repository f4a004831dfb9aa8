"""A sentence-transformers BERT model, run in NumPy: a text becomes a vector of its meaning."""

import json
import math
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILES = ("config.json", "tokenizer.json", "model.safetensors")
# The model was trained on texts of no more tokens.
WINDOW = 128
_TOKENS_A_BATCH = 512

Floats = NDArray[np.float32]


class Encoder:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer, Truncation  # noqa: PLC0415 (slow to load)

        config = json.loads((folder / "config.json").read_bytes())
        design = (config["model_type"], config["hidden_act"], config.get("position_embedding_type", "absolute"))
        if design != ("bert", "gelu", "absolute"):
            raise ValueError(f"not a plain BERT model: {', '.join(design)}")
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self.width, self._epsilon = config["hidden_size"], config["layer_norm_eps"]
        self._weights = _map_tensors(folder / "model.safetensors")
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(WINDOW)
        self._tokenizer = tokenizer.compile()

    def encode(self, texts: Sequence[str]) -> Floats:
        """A row of length 1 for each text: the mean of its tokens' last states."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        vectors = np.zeros((len(texts), self.width), np.float32)
        # Texts of one length go together, so there is no padding to compute or mask.
        by_length = sorted((len(ids), row) for row, ids in enumerate(tokens) if ids)
        for length, group in groupby(by_length, lambda pair: pair[0]):
            rows, size = [row for _, row in group], _TOKENS_A_BATCH // length
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                vectors[batch] = self._forward(np.array([tokens[row] for row in batch])).mean(axis=1)
        return unit(vectors)

    def _forward(self, ids: NDArray[np.int64]) -> Floats:
        from scipy.special import erf, softmax  # noqa: PLC0415 (slow to load)

        word, position, kind = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        states = self._normalise((word[ids] + position[: ids.shape[1]] + kind[0]).reshape(ids.size, -1), "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            query, key, value = (
                self._dense(states, f"{layer}.attention.self.{name}")
                .reshape(*ids.shape, self._heads, -1)
                .swapaxes(1, 2)
                for name in ("query", "key", "value")
            )
            attention = softmax(query @ key.swapaxes(2, 3) / math.sqrt(key.shape[-1]), axis=-1)
            mixed = (attention @ value).swapaxes(1, 2).reshape(states.shape)
            states += self._dense(mixed, f"{layer}.attention.output.dense")
            states = self._normalise(states, f"{layer}.attention.output")
            inner = self._dense(states, f"{layer}.intermediate.dense")
            states += self._dense(inner * (1 + erf(inner / math.sqrt(2))) / 2, f"{layer}.output.dense")
            states = self._normalise(states, f"{layer}.output")
        return states.reshape(*ids.shape, -1)

    def _dense(self, states: Floats, name: str) -> Floats:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, states: Floats, name: str) -> Floats:
        scaled = (states - states.mean(1, keepdims=True)) / np.sqrt(states.var(1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def unit(vectors: Floats) -> Floats:
    """The vectors, each scaled to length 1. Zeros stay zeros."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _map_tensors(path: Path) -> dict[str, Floats]:
    """The file's tensors, mapped into memory. Most of it is a table of tokens, of which few rows are ever read."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[start:][slice(*tensor["data_offsets"])].view("<f4").reshape(tensor["shape"])
        for name, tensor in json.loads(data[8:start].tobytes()).items()
        if tensor.get("dtype") == "F32"
    }
