"""Keeps the index's older segments on disk, so that a server need not work them out again after a start.

The files are a cache: each names the state that it was made from, and any may be deleted.
"""

import hashlib
import json
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.db import connection
from numpy.typing import NDArray

from portal.ranking.postings import Postings
from portal.store.models import ThemeCounter

# A clone's code changes between releases too.
_CODE = (
    version("my-portal-viewer"),
    sorted(zlib.crc32(py.read_bytes()) for py in Path(__file__).parent.glob("*.py")),
)
Arrays = dict[str, NDArray[Any]]


def path_of(theme: int, token: uuid.UUID | None, segment: int, state: object, part: object) -> Path:
    """Returns the file of one part of a segment, in a folder that is new whenever the segment's `state` is."""
    return _folder_of(theme, token) / str(segment) / _digest((_CODE, state)) / f"{_digest(part)}.npz"


def remove_unused() -> None:
    """Deletes the files of themes that were deleted or restored, since they hold notes and private words."""
    folders = set(settings.DATA_FOLDER.glob("index/*"))
    for folder in folders - set(starmap(_folder_of, ThemeCounter.objects.values_list("theme", "token"))):
        shutil.rmtree(folder, ignore_errors=True)


def kept(path: Path, load: Callable[[], Any]) -> Any:
    """Returns what the file holds. If it is missing or damaged, `load` gives that, and it is written."""
    with suppress(OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile), path.open("rb") as file:
        return _from_arrays(dict(np.load(file)))
    part = load()
    # What a transaction sees may yet be rolled back. A full disk only costs the time.
    if not connection.in_atomic_block:
        with suppress(OSError):
            _write(path, _as_arrays(part))
    return part


def _folder_of(theme: int, token: uuid.UUID | None) -> Path:
    return settings.DATA_FOLDER / "index" / f"{theme}-{token}"


def _write(path: Path, arrays: dict[str, Any]) -> None:
    for older in set(path.parent.parent.glob("*")) - {path.parent}:
        shutil.rmtree(older, ignore_errors=True)
    path.parents[3].mkdir(0o700, exist_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{uuid.uuid4().hex}.npz")
    np.savez(draft, **arrays)
    draft.replace(path)


def _as_arrays(part: Any) -> Arrays:
    if isinstance(part, Postings):
        return vars(part)
    if isinstance(part, dict):
        ids, ends = np.concatenate([np.empty(0, np.int64), *part.values()]), np.cumsum([*map(len, part.values())])
        return {"labels": np.frombuffer(json.dumps([*part]).encode(), np.uint8), "members": ids, "ends": ends}
    return {"array": part}


def _from_arrays(arrays: Arrays) -> Any:
    if "labels" in arrays:
        labels = [tuple(each) if isinstance(each, list) else each for each in json.loads(arrays["labels"].tobytes())]
        return dict(zip(labels, np.split(arrays["members"], arrays["ends"].astype(np.int64)), strict=False))
    return arrays["array"] if "array" in arrays else Postings(**arrays)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:20]
