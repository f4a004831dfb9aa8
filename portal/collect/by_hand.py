"""A call that someone types in. Its values stand as a list's do: a page that joins later outranks them."""

from django.contrib.auth.models import User
from django.db import transaction

from attrdict.models import Theme
from extraction.values.kinds import Value
from portal.collect import placing
from portal.collect.call_sites import follow_site
from portal.collect.identity import Verdict, judge, profile
from portal.core.addresses import site_of
from portal.jobs.queue import request_update
from portal.store import rules
from portal.store.facts import GivenBy
from portal.store.models import Record, Statement
from portal.store.resolving import resolve_fields


@transaction.atomic
def add_call(
    theme: Theme, name: str, url: str, values: dict[str, tuple[str, Value | None]], owner: User
) -> tuple[Record, bool]:
    """The record, and whether it is new. Typing in a call that is there already changes nothing."""
    rules.lock(theme)
    dictionary = rules.published(theme).dictionary
    statements = [
        Statement(attribute=key, text=text, value=value, origin=GivenBy.HAND) for key, (text, value) in values.items()
    ]
    typed = profile(name, statements, dictionary)
    for known in placing.similar_records(theme, name, []):
        stored = placing.record_profile(known, dictionary)
        is_twin = known.name == name and (not typed.has_facts or judge(stored, typed, dictionary) is Verdict.SAME)
        if is_twin or placing.is_same_call(stored, typed, dictionary, is_same_host=False):
            return known, False
    record = Record.objects.create(theme=theme, source=url or name, site=site_of(url) if url else "", listed_name=name)
    for statement in statements:
        statement.record = record
    Statement.objects.bulk_create(statements)
    resolve_fields(record)
    if url:
        follow_site(record, url, owner)
    else:
        request_update(theme)
    return record, True
