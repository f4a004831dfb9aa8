"""Writes the index's files that tables usually need, so that even a large theme's first table is quick."""

from attrdict.models import Theme
from extraction.labels.dictionary import Role
from extraction.values.kinds import Kind
from portal.core import clock
from portal.ranking.deadlines import Deadlines
from portal.ranking.index import writing_index
from portal.store import rules
from portal.store.series import steps_of


def write_index_files(theme: Theme) -> None:
    if not (index := writing_index(theme)):
        return
    dictionary = rules.published(theme).dictionary
    Deadlines(index, steps_of(dictionary), clock.now())
    index.keys_in_use()
    index.noted()
    index.postings(None)
    for entry in (each for each in dictionary.entries if each.enabled):
        if entry.kind == Kind.CHOICE:
            index.chosen(entry.key)
        elif entry.kind != Kind.TEXT:
            index.column(entry.key, entry.kind)
        elif entry.role == Role.LIST:
            index.postings(entry.key)
