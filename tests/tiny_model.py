"""A stand-in for the language model, in its own format. To it, a text means the words that it holds."""

import json
from pathlib import Path

import numpy as np

WIDTH = 64


def tiny_model(folder, synonyms=None, words=()):
    """Writes the model and returns its folder, for MYPORTAL_MODEL or `settings.MODEL_FOLDER`.

    It knows `words` and both sides of `synonyms`, in any case and inside longer words, and nothing else. Up to 63
    meanings are wholly unlike each other. A text with no known word is like no text, itself included.
    """
    meanings = {word.lower(): word.lower() for word in (*words, *(synonyms or {}).values())}
    axes = {word: number for number, word in enumerate(meanings)}
    meanings |= {word.lower(): meant.lower() for word, meant in (synonyms or {}).items()}
    # A Hadamard matrix's rows, but for the first, have mean 0 and variance 1, so a layer norm leaves them alone.
    rows = np.array([[(-1) ** (row & column).bit_count() for column in range(WIDTH)] for row in range(1, WIDTH)])
    tensors = blank_tensors(len(meanings) + 1)
    tensors["embeddings.word_embeddings.weight"][1:] = rows[[axes[meant] for meant in meanings.values()]]
    return write_model(folder, list(meanings), tensors)


def blank_tensors(tokens):
    """One layer that changes nothing."""
    layer = "encoder.layer.0"
    tensors = {
        f"embeddings.{name}_embeddings.weight": np.zeros((count, WIDTH))
        for name, count in (("word", tokens), ("position", 128), ("token_type", 2))
    }
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        tensors |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    attention = [f"attention.self.{name}" for name in ("query", "key", "value")]
    for name in (*attention, "attention.output.dense", "intermediate.dense", "output.dense"):
        tensors |= {f"{layer}.{name}.weight": np.zeros((WIDTH, WIDTH)), f"{layer}.{name}.bias": np.zeros(WIDTH)}
    return tensors


def write_model(folder, words, tensors):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    config = {"model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 1, "num_attention_heads": 4}))
    vocabulary = [["<unk>", 0.0], *([word, -1.0] for word in words)]
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "model": {"type": "Unigram", "unk_id": 0, "vocab": vocabulary},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    header, data = {}, b""
    for name, tensor in tensors.items():
        start, data = len(data), data + tensor.astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [start, len(data)]}
    head = json.dumps(header).encode()
    head += b" " * (-len(head) % 8)
    (folder / "model.safetensors").write_bytes(len(head).to_bytes(8, "little") + head + data)
    return str(folder)
