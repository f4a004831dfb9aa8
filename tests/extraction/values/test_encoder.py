import math

import numpy as np
import pytest

from extraction.page.words import width
from extraction.values.encoder import Encoder
from extraction.values.passages import MOST_LINES, PASSAGE, passages, topic_lines
from extraction.values.texts import shared_words, vector_of
from tests.tiny_model import WIDTH, blank_tensors, write_model


def plain_bert(tensors, ids):
    """The same layer, a token and a head at a time."""

    def dense(state, name):
        return tensors[f"encoder.layer.0.{name}.weight"] @ state + tensors[f"encoder.layer.0.{name}.bias"]

    def norm(state, name):
        return (state - state.mean()) / state.std() * tensors[f"{name}.LayerNorm.weight"] + tensors[
            f"{name}.LayerNorm.bias"
        ]

    word, position, kind = (
        tensors[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    states, total = [norm(word[token] + position[at] + kind[0], "embeddings") for at, token in enumerate(ids)], 0
    query, key, value = (
        np.array([dense(s, f"attention.self.{name}") for s in states]) for name in ("query", "key", "value")
    )
    for at, state in enumerate(states):
        mixed = []
        for head in np.split(np.arange(WIDTH), 4):
            weights = np.exp(key[:, head] @ query[at, head] / math.sqrt(len(head)))
            mixed += list(weights @ value[:, head] / weights.sum())
        state = norm(state + dense(np.array(mixed), "attention.output.dense"), "encoder.layer.0.attention.output")
        inner = np.array([x * (1 + math.erf(x / math.sqrt(2))) / 2 for x in dense(state, "intermediate.dense")])
        total += norm(state + dense(inner, "output.dense"), "encoder.layer.0.output")
    return total / np.linalg.norm(total)


def test_batches_give_what_the_plain_sums_do(tmp_path):
    chance = np.random.default_rng(0)
    tensors = {name: blank + chance.normal(0, 0.2, blank.shape) for name, blank in blank_tensors(4).items()}
    write_model(tmp_path, ["a", "b", "c"], tensors)
    vectors = Encoder(tmp_path).encode(["abc", "b", "cab", "a" * 500, ""])
    for vector, ids in zip(vectors, ([1, 2, 3], [2], [3, 1, 2], [1] * 128), strict=False):
        assert vector == pytest.approx(plain_bert(tensors, ids), abs=1e-4)
    assert not vectors[-1].any()


@pytest.mark.parametrize(
    "text", ["We draw maps, e.g. of\ntowns. " * 110, "地図を描く。" * 500, "地" * 3000, "x" * 3000]
)
def test_a_long_text_is_cut_to_fit_and_loses_nothing(text):
    pieces = passages(text)
    assert max(map(width, pieces)) <= PASSAGE
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_topic_lines_are_bare_distinct_and_not_too_many():
    assert topic_lines(["■ Maps;\n2. 3D atlases\n---\n・地図。", "Maps"]) == ["Maps", "3D atlases", "地図"]
    many = topic_lines(f"Topic {number}" for number in range(600))
    assert (len(many), many[-1]) == (MOST_LINES, "Topic 590")


def test_counters_are_never_a_reason():
    text = "第5回 2027年 令和9年度 脳の研究 12th"
    vector = vector_of(text)
    assert set(shared_words(text, vector, dict.fromkeys(vector["index"].tolist(), 1), most=9)) == {"脳", "研究"}
