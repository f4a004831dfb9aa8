"""Where the model is, and loading it once."""

import hashlib
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from platformdirs import user_cache_path

from extraction.values.encoder import FILES, Encoder
from portal.core.codes import Problem
from portal.core.problems import ProblemError

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
SIZE_MB = 480
_SAMPLE_BYTES = 2**22

_loading = threading.Lock()


def folder() -> Path:
    """Returns the model's folder. A downloaded one lies outside the data folder, so that several portals share it."""
    shared = user_cache_path("my-portal-viewer", appauthor=False) / NAME.partition("/")[2]
    return Path(settings.MODEL_FOLDER or shared).expanduser()


def is_turned_off() -> bool:
    return settings.MODEL_FOLDER.lower() == "none"


def is_ready() -> bool:
    return not is_turned_off() and all((folder() / name).is_file() for name in FILES)


def can_be_fetched() -> bool:
    """Whether to offer the download: the model is missing, and the setting leaves it to us."""
    return not settings.MODEL_FOLDER and not is_ready()


def remove_partial_files() -> None:
    """Removes what killed downloads left. The client names each attempt anew, and never resumes one."""
    for path in folder().glob(".cache/huggingface/download/*.incomplete"):
        with suppress(OSError):
            path.unlink()


def fingerprint() -> str:
    """Returns a digest that tells models apart wherever they lie, so that the vectors of two are never compared."""
    try:
        return _digest(folder(), tuple((folder() / name).stat().st_mtime_ns for name in FILES))
    except OSError as error:
        raise ProblemError(Problem.BAD_MODEL, cause=error) from None


def encoder() -> Encoder:
    with _loading:
        return _load(folder(), fingerprint())


@lru_cache(maxsize=1)
def _digest(model_folder: Path, _changed_at: tuple[int, ...]) -> str:
    digest = hashlib.sha256()
    for path in (model_folder / name for name in FILES):
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - _SAMPLE_BYTES, 0))
            digest.update(file.read())
    return digest.hexdigest()[:16]


@lru_cache(maxsize=1)
def _load(model_folder: Path, _fingerprint: str) -> Encoder:
    from threadpoolctl import threadpool_limits  # noqa: PLC0415 (slow to load)

    # A whole model is not downloaded again, so nothing else would tidy its folder.
    if not settings.MODEL_FOLDER:
        remove_partial_files()
    # For the whole process. More threads would take the cores that serve pages, and spin while those are busy.
    threadpool_limits(1, "blas")
    try:
        loaded = Encoder(model_folder)
        # A missing or misshapen tensor shows only in use.
        loaded.encode(["maps"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ProblemError(Problem.BAD_MODEL, cause=repr(error)) from None
    return loaded
