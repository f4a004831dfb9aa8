"""What a person handed over, as tasks. The toolbar and the commands share this."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from portal.collect.ingest.files import SourceFile, files_under
from portal.collect.ingest.loading import read_file
from portal.collect.intake.address_lists import Addresses
from portal.collect.intake.packing import CATALOGUE_SUFFIXES, pack
from portal.collect.options import Address, File, Upload
from portal.core.addresses import clean_url, looks_like_url, page_key
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.core.text import one_line
from portal.fetch.fetcher import MAX_BYTES, too_large
from portal.fetch.stylesheets import css_text
from portal.jobs.models import Job, Task
from portal.jobs.queue import failed_task, start_job
from portal.store.models import Record
from portal.store.snapshots import store_sheets

PASTED_NAME = "pasted.txt"
MAX_REPORTED_ROWS = 1000
ONLY_LIST_SUFFIXES = (*CATALOGUE_SUFFIXES, ".xml", ".rss", ".atom", ".rdf")
LIST_SUFFIXES = (*ONLY_LIST_SUFFIXES, ".txt", ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".zip")


def url_tasks(
    addresses: Iterable[str], *, step: str = "url", fetch: bool = True, preview: bool = False
) -> Iterator[Task]:
    seen = set()
    for address in addresses:
        try:
            key = page_key(clean_url(address))
        except ProblemError as problem:
            yield failed_task(address, problem)
            continue
        if key not in seen:
            seen.add(key)
            yield Address(pasted=True, fetch=fetch, preview=preview).task(one_line(address).strip("<>\"'"), step=step)


def argument_tasks(arguments: list[str], *, as_lists: bool = False, fetch: bool = True) -> Iterator[Task]:
    """Yields the tasks for a command's sources, each an address or a path."""
    is_address = {
        argument: not _exists(argument) and (looks_like_url(argument) or "://" in argument) for argument in arguments
    }
    yield from url_tasks(filter(is_address.get, arguments), step="import" if as_lists else "url", fetch=fetch)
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
    """Returns the tasks for pasted addresses or text, and files. One address with one saved page says where it is from.

    It stores the stylesheets among the files, so queue the tasks in the same transaction, under the theme's lock.
    """
    if isinstance(pasted, str):
        text = Upload(is_pasted=True).task(PASTED_NAME, body=pasted.encode(errors="replace"))
        return [text, *upload_tasks(files, "")]
    names = [name for file in files if not (name := (file.name or "").lower()).endswith(".css")]
    is_saved_page = len(pasted.found) == len(names) == 1 and not names[0].endswith((*LIST_SUFFIXES, ".eml"))
    tasks = list(upload_tasks(files, pasted.found[0] if is_saved_page else "", is_live))
    tasks += [] if is_saved_page and tasks[-1].step == "upload" else url_tasks(pasted.found, preview=True)
    return [*tasks, *skipped_rows(pasted.skipped)]


def upload_tasks(files: list[UploadedFile], url: str, is_live: bool = False) -> Iterator[Task]:
    """Yields the tasks for files, whose stylesheets serve all the pages. `url` is where a lone page was saved from."""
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
            yield Upload(preview=True).task(name, step="import", body=body)
        else:
            yield Upload(preview=True, url=url, styles=styles, is_live=is_live).task(name, body=body)


def follow_site(record: Record, url: str, owner: User) -> Job:
    """Starts a job that collects the page, which joins the record unless it tells of another call."""
    return start_job(record.theme, Job.Kind.COLLECT, [Address(pasted=True, record=record.pk).task(url)], owner=owner)


def skipped_rows(rows: list[tuple[int, str]], why: Problem = Problem.ROW_HAS_NO_ADDRESS) -> list[Task]:
    return [failed_task(text[:200], ProblemError(why, line=line)) for line, text in rows[:MAX_REPORTED_ROWS]]


def _file_task(file: SourceFile) -> Task:
    if file.path != file.path.encode(errors="replace").decode():
        return failed_task(file.path.encode(errors="replace").decode(), ProblemError(Problem.BAD_FILE_NAME))
    return File(file).task(file.path)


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
            tasks.append(Upload(fetch=fetch).task(str(file), step="import", body=body))
    if catalogue:
        tasks.append(Upload(fetch=fetch).task(str(path), step="import", body=pack(catalogue)))
    return tasks


def _exists(argument: str) -> bool:
    try:
        return bool(argument) and Path(argument).expanduser().exists()
    except (OSError, RuntimeError):
        return False
