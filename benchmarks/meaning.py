"""Matching by meaning, with the real model: run `myportal meaning` once first.

uv run python -m benchmarks.meaning [RECORDS]   tables of cloned calls, whose vectors are made up
"""

import csv
import json
import statistics
import sys
import time
from collections.abc import Callable
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np

from benchmarks.scale import write_pages
from benchmarks.scratch import set_up
from tests.processes import Portal

ABSTRACTS = Path(__file__).parent.parent / "tests/portal/meaning/abstracts.tsv"
ORIGINALS = 50
REPEATS = 9


def abstracts() -> list[dict[str, str]]:
    """Each with its subject in ccf-deadlines, or "-" if it is not computer science."""
    return list(csv.DictReader(ABSTRACTS.read_text("utf-8").splitlines(), delimiter="\t"))


def run(home: Path, *arguments: object) -> None:
    from portal.meaning import language_model

    Portal(home, MODEL=str(language_model.folder())).run(*arguments)


def clone(count: int) -> None:
    from django.db import transaction

    from extraction.values.encoder import unit
    from portal.meaning import language_model
    from portal.meaning.embedding import store_subjects
    from portal.store.models import Field, Record

    originals, chance = list(Record.objects.prefetch_related("fields")), np.random.default_rng(0)

    def like(original: Any, **changes: object) -> Any:
        twin = copy(original)
        vars(twin).update(id=None, **changes)
        return twin

    with transaction.atomic():
        for _ in range(count // len(originals) - 1):
            records = Record.objects.bulk_create(map(like, originals))
            pairs = zip(originals, records, strict=True)
            Field.objects.bulk_create(like(field, record_id=new.pk) for old, new in pairs for field in old.fields.all())
            vectors = unit(chance.standard_normal((len(records), language_model.encoder().width), np.float32))
            store_subjects(originals[0].theme, language_model.fingerprint(), dict(zip(records, vectors, strict=True)))


def milliseconds(action: Callable[[], object]) -> int:
    start = time.perf_counter()
    action()
    return round(1000 * (time.perf_counter() - start))


def speed(home: Path, count: str = "100000") -> dict[str, Any]:
    from django.contrib.auth.models import User
    from django.test import Client

    from portal.accounts.models import Star
    from portal.meaning.jobs import waiting_count
    from portal.store.models import Record

    run(home, "collect", write_pages(home / "pages", range(ORIGINALS)))
    run(home, "meaning")
    clone(int(count))
    client, user, record = Client(SERVER_NAME="127.0.0.1"), User.objects.create_user("reader"), Record.objects.get(pk=1)
    client.force_login(user)
    Star.objects.create(user=user, record=record)

    def get(address: str) -> None:
        assert client.get(address).status_code == 200

    def pasting(text: str) -> Callable[[], None]:
        numbers = iter(range(1000))
        return lambda: get("/?" + urlencode({"like": f"{next(numbers)} {text}"[:3000], "state": "all"}))

    def medians(actions: dict[str, Callable[[], object]]) -> dict[str, int]:
        return {
            name: statistics.median_low(milliseconds(each) for _ in range(REPEATS)) for name, each in actions.items()
        }

    english, japanese = (" ".join(row[language] for row in abstracts()) * 4 for language in ("en", "ja"))
    tables: dict[str, Callable[[], object]] = {
        "topics": partial(get, "/pages/1/topics/"),
        "similar": partial(get, "/similar/1/"),
        "for_you": partial(get, "/?order=for-you"),
        "abstract_again": partial(get, "/?" + urlencode({"like": english[:3000], "state": "all"})),
        "new_abstract_150": pasting(english[:150]),
    }
    long = {"new_en_1000": pasting(english[:1000]), "new_en_3000": pasting(english), "new_ja_3000": pasting(japanese)}
    figures: dict[str, Any] = {"records": Record.objects.count(), "first_ms": milliseconds(tables["topics"])}
    figures["ms"] = medians({**tables, **long, "waiting_count": partial(waiting_count, record.theme)})
    run(home, "collect", write_pages(home / "more", range(ORIGINALS, ORIGINALS + 1)))
    return figures | {"ms_while_one_waits": medians(tables)}


if __name__ == "__main__":
    with set_up(model="") as scratch:
        print(json.dumps(speed(scratch, *sys.argv[1:])))
