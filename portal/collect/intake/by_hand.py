"""A call that someone types in. Its values stand as a list's do: a page that joins later outranks them."""

from django.contrib.auth.models import User
from django.db import transaction

from attrdict.models import Theme
from extraction.values.kinds import Value
from portal.collect.identity.finding import best_match, similar_records
from portal.collect.identity.profiles import profile
from portal.collect.intake.sources import follow_site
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
    """Returns the call's record, and whether it is new. Typing in a call that is there already changes nothing."""
    rules.lock(theme)
    dictionary = rules.published(theme).dictionary
    statements = [
        Statement(attribute=key, text=text, value=value, origin=GivenBy.HAND) for key, (text, value) in values.items()
    ]
    match = best_match(profile(name, statements, dictionary, opening=name), similar_records(theme, name))
    if match.same:
        return match.same, False
    record = Record.objects.create(
        theme=theme, source=url or name, site=site_of(url) if url else "", listed_name=name, maybe_same=match.maybe
    )
    for statement in statements:
        statement.record = record
    Statement.objects.bulk_create(statements)
    resolve_fields(record)
    if url:
        follow_site(record, url, owner)
    else:
        request_update(theme)
    return record, True
