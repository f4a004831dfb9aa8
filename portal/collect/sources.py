"""What a person handed over, as tasks. The toolbar and the commands share this."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile

from portal.collect.address_lists import Addresses
from portal.collect.catalogues.reading import SUFFIXES as CATALOGUE_SUFFIXES
from portal.collect.catalogues.reading import pack
from portal.collect.files import SourceFile, files_under
from portal.collect.imports import LIST_SUFFIXES, ONLY_LIST_SUFFIXES, skipped_rows
from portal.collect.loading import read_file
from portal.core.addresses import clean_url, looks_like_url, page_key
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.core.text import one_line
from portal.fetch.fetcher import MAX_BYTES, too_large
from portal.fetch.stylesheets import css_text
from portal.jobs.models import Task
from portal.jobs.queue import failed_task
from portal.store.snapshots import store_sheets

PASTED_NAME = "pasted.txt"


def url_tasks(addresses: Iterable[str], *, step: str = "url") -> Iterator[Task]:
    seen = set()
    for address in addresses:
        try:
            key = page_key(clean_url(address))
        except ProblemError as problem:
            yield failed_task(address, problem)
            continue
        if key not in seen:
            seen.add(key)
            yield Task(step=step, source=one_line(address).strip("<>\"'"), options={"pasted": True, "is_url": True})


def argument_tasks(arguments: list[str], *, as_lists: bool = False, fetch: bool = True) -> Iterator[Task]:
    """For the command line, where a source may also be a path."""
    is_address = {
        argument: not _exists(argument) and (looks_like_url(argument) or "://" in argument) for argument in arguments
    }
    for task in url_tasks(filter(is_address.get, arguments), step="import" if as_lists else "url"):
        task.options["fetch"] = fetch
        yield task
    for argument in (argument for argument, address in is_address.items() if not address):
        path = Path(argument).expanduser()
        if not _exists(argument):
            yield failed_task(argument, ProblemError(Problem.NO_SUCH_FILE))
        elif as_lists or (path.is_file() and path.suffix.lower() in ONLY_LIST_SUFFIXES):
            yield from _list_tasks(path, fetch) or [failed_task(argument, ProblemError(Problem.NO_LISTS_IN_FOLDER))]
        else:
            tasks = [_file_task(file) for file in files_under(path)]
            yield from tasks or [failed_task(argument, ProblemError(Problem.NO_PAGES_IN_FOLDER))]


def toolbar_tasks(pasted: Addresses | str, files: list[UploadedFile], *, is_live: bool = False) -> list[Task]:
    """`pasted` is addresses, or the text of a call. One address with one saved page says where that page is from.

    It stores the stylesheets among the files, so queue the tasks in the same transaction, under the theme's lock.
    """
    if isinstance(pasted, str):
        text = Task(
            step="upload", source=PASTED_NAME, body=pasted.encode(errors="replace"), options={"is_pasted": True}
        )
        return [text, *upload_tasks(files, "")]
    names = [name for file in files if not (name := (file.name or "").lower()).endswith(".css")]
    is_saved_page = len(pasted.found) == len(names) == 1 and not names[0].endswith((*LIST_SUFFIXES, ".eml"))
    tasks = list(upload_tasks(files, pasted.found[0] if is_saved_page else ""))
    tasks += [] if is_saved_page and tasks[-1].step == "upload" else url_tasks(pasted.found)
    for task in tasks:
        task.options |= {"preview": True, "is_live": is_live}
    return [*tasks, *skipped_rows(pasted.skipped)]


def upload_tasks(files: list[UploadedFile], url: str) -> Iterator[Task]:
    """Stylesheets among the files serve all the pages. With one page, `url` is where it was saved from."""
    named = [(one_line(file.name or "upload"), file) for file in files]
    for name, file in named:
        if (file.size or 0) > MAX_BYTES:
            yield failed_task(name, too_large())
    bodies = [(name, file.read()) for name, file in named if (file.size or 0) <= MAX_BYTES]
    styles = store_sheets({name: css_text(body) for name, body in bodies if name.lower().endswith(".css")})
    others = [(name, body) for name, body in bodies if name not in styles]
    series = [each for each in others if each[0].lower().endswith(CATALOGUE_SUFFIXES)]
    if len(series) > 1:
        others = [each for each in others if not each[0].lower().endswith(CATALOGUE_SUFFIXES)]
        # Browsers send names without folders, and two folders may have one name.
        packed = pack({f"{number}/{name}": body for number, (name, body) in enumerate(series, 1)})
        yield Task(step="import", source=", ".join(name for name, _ in series)[:200], body=packed)
    for name, body in others:
        if name.lower().endswith(ONLY_LIST_SUFFIXES):
            yield Task(step="import", source=name, body=body)
        else:
            yield Task(step="upload", source=name, body=body, options={"url": url, "styles": styles, "preview": True})


def _file_task(file: SourceFile) -> Task:
    if file.path != file.path.encode(errors="replace").decode():
        return failed_task(
            file.path.encode(errors="replace").decode(),
            ProblemError(Problem.BAD_FILE_NAME),
        )
    return Task(step="file", source=file.path, options={"file": file})


def _list_tasks(path: Path, fetch: bool) -> list[Task]:
    tasks, catalogue = [], {}
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file != path and (
            not file.is_file() or file.suffix.lower() not in LIST_SUFFIXES or "/." in f"/{file.relative_to(path)}"
        ):
            continue
        try:
            body = read_file(file)
        except ProblemError as problem:
            tasks.append(failed_task(str(file), problem))
            continue
        if file != path and file.suffix.lower() in CATALOGUE_SUFFIXES:
            catalogue[file.relative_to(path).as_posix()] = body
        else:
            tasks.append(Task(step="import", source=str(file), body=body, options={"fetch": fetch}))
    if catalogue:
        tasks.append(Task(step="import", source=str(path), body=pack(catalogue), options={"fetch": fetch}))
    return tasks


def _exists(argument: str) -> bool:
    try:
        return bool(argument) and Path(argument).expanduser().exists()
    except (OSError, RuntimeError):
        return False
