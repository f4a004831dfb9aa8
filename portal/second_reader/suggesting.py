"""The reader's suggestions for a theme's dictionary. Nothing changes until a curator accepts one."""

from collections import Counter, defaultdict
from itertools import chain, zip_longest
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from attrdict import editing
from attrdict.models import Attribute, Theme
from extraction.labels.dictionary import label_key
from extraction.page.quotes import occurrences
from extraction.page.words import fold
from extraction.values.kinds import Kind
from portal.core.codes import Note
from portal.core.problems import Message
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from portal.jobs.work import Commit, Work
from portal.second_reader import client, questions, quotes
from portal.second_reader.asking import LONGEST_PART, Exchange, may_see_private
from portal.second_reader.jobs import readable_pages, saved_reader
from portal.second_reader.models import Reader, Suggestion
from portal.store.models import Page
from portal.store.snapshots import raw_of

STEP = "suggest columns"
PAGES = 6
_KINDS = (Kind.TEXT, Kind.DATE, Kind.PLACE, Kind.QUANTITY)
_INSTRUCTIONS = """\
Pages like this one become the rows of a table, "{theme}". {page_is_data}

In `facts`, give the short facts by which a reader would compare such pages: at most ten, the most useful first, each \
a single value. Leave out a fact that has a column of its own below. Give each the plainest usual title for a column, \
of one or two words in the page's language, its kind, and its value's words, copied letter for letter.

In `same`, give the pairs of columns below that mean the same, the better named one first.

Columns:
{columns}"""


def start_suggesting(theme: Theme, owner: User | None) -> Job:
    return start_job(theme, Job.Kind.READ, [Task(step=STEP)], owner=owner)


def suggest_step(work: Work) -> Commit | None:
    if not settings.READER_URL:
        return None
    reader = saved_reader(work.theme)
    columns = {each.key: each for each in questions.columns_of(work.theme, is_private=may_see_private(reader))}
    exchange = Exchange(work, *_question(work.theme, list(columns.values())))
    facts: dict[str, list[list[str]]] = defaultdict(list)
    pairs: Counter[tuple[str, ...]] = Counter()
    for page in _sample(reader):
        text = work.parsers.run(quotes.page_text, raw_of(page), page.checked_at.date())[0][:LONGEST_PART]
        try:
            answer = exchange.answers(text)[0]
        except client.PageError:
            continue
        rows = questions.rows_in(answer, "facts", "title", "kind", "words")
        for title, kind, words in {row[0]: row for row in rows}.values():
            if kind in _KINDS and label_key(title) and len(title) <= 40 and occurrences(fold(text), fold(words)):
                facts[label_key(title)].append([" ".join(title.split()), kind, words[:80]])
        pairs.update({tuple(row) for row in questions.rows_in(answer, "same", "kept", "other") if {*row} <= {*columns}})
    new = [_new_column(work.theme, rows) for rows in sorted(facts.values(), key=len, reverse=True) if len(rows) > 1]
    mergeable = (pair for pair, count in pairs.items() if count > 1 and count >= pairs[pair[::-1]])
    merges = [list(pair) for pair in mergeable if editing.can_merge(columns[pair[1]], columns[pair[0]])]
    return lambda: _store(work, [*new, *(Suggestion(theme=work.theme, merged=pair) for pair in merges)])


def accept(suggestion: Suggestion) -> None:
    """Raises MergeError. A column that has gone, or come, meanwhile needs nothing."""
    if suggestion.merged:
        survivor, other = (editing.resolve(suggestion.theme, key) for key in suggestion.merged)
        if survivor and other and survivor != other:
            editing.merge(survivor, [other])
    elif known := editing.known_as(suggestion.theme, suggestion.title):
        # It was learned, but too seldom to be asked for.
        known.origin = Attribute.Origin.ENTERED if known.origin == Attribute.Origin.LEARNED else known.origin
        editing.save_edited(known)
    else:
        editing.ensure_attribute(suggestion.theme, suggestion.title, Kind(suggestion.kind))
    suggestion.delete()


def _question(theme: Theme, columns: list[Attribute]) -> tuple[str, dict[str, Any]]:
    fact = {"title": questions.TEXT, "kind": questions.one_of(_KINDS), "words": questions.TEXT}
    pair = {"kept": questions.TEXT, "other": questions.TEXT}
    instructions = _INSTRUCTIONS.format(
        theme=questions.title_of(theme), page_is_data=questions.PAGE_IS_DATA, columns=questions.described(columns)
    )
    return instructions, questions.object_of(
        {"facts": questions.list_of(fact, 10), "same": questions.list_of(pair, 10)}
    )


def _sample(reader: Reader) -> list[Page]:
    """Returns a few pages, of as many sites as there are."""
    by_site = defaultdict(list)
    for pk, site in readable_pages(reader).order_by("record__source").values_list("pk", "record__site")[:2000]:
        by_site[site].append(pk)
    chosen = list(filter(None, chain(*zip_longest(*by_site.values()))))[:PAGES]
    return list(Page.objects.filter(pk__in=chosen).select_related("snapshot").order_by("source"))


def _new_column(theme: Theme, rows: list[list[str]]) -> Suggestion:
    titles, kinds, examples = zip(*rows, strict=True)
    return Suggestion(theme=theme, title=titles[0], kind=Counter(kinds).most_common(1)[0][0], examples=list(examples))


def _store(work: Work, suggestions: list[Suggestion]) -> None:
    """Replaces those that wait. What a curator has declined is not suggested again."""
    stored = Suggestion.objects.filter(theme=work.theme)
    stored.filter(is_declined=False).delete()
    declined = {(label_key(each.title), *sorted(each.merged)) for each in stored}
    new = {(label_key(each.title), *sorted(each.merged)): each for each in suggestions}
    made = Suggestion.objects.bulk_create(each for key, each in new.items() if key not in declined)
    work.task.note = Message.of(Note.SUGGESTIONS, count=len(made))
