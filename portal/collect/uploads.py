"""The steps that bring in what a person handed over: a file, a pasted text, or a page as their browser shows it."""

from contextlib import suppress

from extraction.page.formats import Format
from extraction.page.markup import decode
from portal.collect import loading, placing
from portal.collect.address_lists import find_addresses
from portal.collect.files import media_type_of
from portal.collect.following import start_following
from portal.collect.identity import Verdict
from portal.collect.imports import list_commit, list_commit_if_list
from portal.collect.listings import read_rows
from portal.collect.loading import LoadedPage
from portal.collect.pages import collect_url, commit_if_several_calls, place, refuse_unread_files
from portal.collect.previews import preview_commit
from portal.collect.storing import same_values, update_page
from portal.core.addresses import page_key
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work
from portal.store import reader, rules

_TEXTS = (Format.TEXT, Format.MAIL)


def collect_upload(work: Work) -> Commit:
    """Options: `url` that it stands for, `styles`, `preview`, `is_pasted`, `is_live` (sent by the bookmarklet), and
    `replace`, which takes it for the address's page whatever it holds.
    """
    task, options, body = work.task, work.task.options, bytes(work.task.body)
    if commit_list := list_commit_if_list(work, body, media_type_of(task.source)):
        return commit_list
    if options.get("is_pasted"):
        body = work.parsers.run(reader.pasted_to_keep, body)
    loaded = loading.from_upload(
        work.theme, task.source, body, options.get("url", ""), options.get("styles", {}), work.parsers
    )
    if loaded.raw.format in _TEXTS and not _says_anything(loaded):
        refuse_unread_files(work, loaded)
        return _addresses_commit(work, body)
    if commit_files := commit_if_several_calls(work, loaded):
        return commit_files
    if loaded.parsed.sheet and not loaded.asked_url:
        # A sheet is edited and sent again under its name.
        loaded.key = page_key(f"sheet {task.job.owner_id} {task.source}")
    if options.get("is_live") and loaded.asked_url:
        loaded.is_public = False
        loaded = _fetched_if_alike(work, loaded)
    rows = read_rows(work, loaded, placing.page_at(work.theme, loaded.asked_url))
    if loaded.parsed.sheet and options.get("preview"):
        return preview_commit(work, loaded, rows)

    def commit() -> None:
        rules.lock(work.theme)
        stored = placing.page_at(work.theme, loaded.asked_url)
        # A second mail about a call brings news of it.
        loaded.is_news = stored is not None or loaded.raw.format in _TEXTS
        if stored and options.get("replace"):
            update_page(stored, loaded)
            task.record = stored.record
        elif stored and not loaded.fetch_url and placing.judge_copy(stored, loaded) is not Verdict.SAME:
            raise ProblemError(Problem.UPLOAD_IS_OTHER, name=loaded.shown_name, stored=stored.record)
        else:
            page = place(work, loaded, rows, chosen=True)
            if loaded.fetch_url and not task.problem:
                start_following(work, page.record)

    return commit


def import_list(work: Work) -> Commit | None:
    """Whatever is not a sheet of calls is read as a list."""
    task = work.task
    if not task.options.get("is_url"):
        return list_commit(work, bytes(task.body), media_type_of(task.source)) or collect_upload(work)
    reply = loading.fetch_source(task.source, work.parsers, pasted=True)
    return list_commit(work, reply.body, reply.media_type, reply.lasting_url) or collect_url(work)


def _says_anything(loaded: LoadedPage) -> bool:
    """A theme that has yet to learn its dictionary takes any text."""
    leading = loaded.read_with.dictionary.leading_keys
    return bool(
        not leading
        or loaded.parsed.rows
        or any(f.value and f.attribute in leading for f in loaded.parsed.findings.fields)
    )


def _addresses_commit(work: Work, body: bytes) -> Commit:
    """A text with no call in it may still point to some."""
    found = work.parsers.run(find_addresses, decode(body)).found if work.task.options.get("is_pasted") else []
    if not found:
        raise ProblemError(Problem.NO_CALL_IN_TEXT)
    return lambda: work.add(*(Task(step="url", source=address, options={"pasted": True}) for address in found))


def _fetched_if_alike(work: Work, sent: LoadedPage) -> LoadedPage:
    """The portal's own copy where it gives the same, since only that can be checked daily."""
    with suppress(ProblemError):
        reply = loading.fetch_source(sent.asked_url, work.parsers, pasted=True)
        fetched = loading.from_web(work.theme, sent.asked_url, reply, work.parsers, pasted=True)
        if same_values(sent.parsed.findings.name, sent.parsed.findings.fields, fetched.parsed.findings):
            return fetched
    return sent
