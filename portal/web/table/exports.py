"""A view as JSON, CSV, iCalendar or Atom."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any
from urllib.parse import urlencode
from uuid import NAMESPACE_URL, uuid5

import numpy as np
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape
from django.utils.translation import gettext as _

from attrdict.spreadsheets import write_rows
from extraction.labels.dictionary import Role
from extraction.values.approximate import Approximate
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind
from portal.alerts.calendars import calendar_bytes
from portal.core.text import one_line
from portal.ranking.index import fields_of
from portal.ranking.selection import Selection
from portal.store import wording
from portal.store.models import Field, Record
from portal.store.records import record_json
from portal.web.access import base_url
from portal.web.replies import download_headers, json_reply

# Excel refuses a longer cell.
_MAX_CELL = 32_000
ATOM_ENTRIES = 50


def export(selection: Selection, name: str, request: HttpRequest) -> HttpResponseBase:
    kind = selection.query.get("format")
    if kind == "json":
        is_whole = selection.query.get("rows") == "all"
        rows = [
            record_json(record) | {"why": selection.ranking.reason(record), "open": selection.is_open(record)}
            for record in (_shown_records(selection) if is_whole else selection.page)
        ]
        pages = 1 if is_whole else selection.page.paginator.num_pages
        body = {
            "columns": selection.columns,
            "count": selection.count,
            "pages": pages,
            "round": selection.round_title or None,
            "blanks": {"count": selection.blank_count, "view": _blanks_address(selection)},
            "rows": rows,
        }
        return json_reply(body)
    if kind == "atom":
        return _atom(selection, name, base_url(request), request.get_full_path())
    if kind == "ics":
        content = calendar_bytes(selection, _shown_records(selection), name, base_url(request))
    else:
        content = write_rows(_csv_rows(selection))
    return StreamingHttpResponse(content, headers=download_headers(f"{selection.theme.name}.{kind}"))


def atom_response(title: str, link: str, own_url: str, items: Iterable[dict[str, Any]]) -> HttpResponse:
    # Readers show and share an id, so it must not be the address, which may be secret.
    own_id = uuid5(NAMESPACE_URL, own_url).urn
    feed = Atom1Feed(one_line(title), link, "", author_name="My Portal Viewer", feed_url=own_url, feed_guid=own_id)
    for item in items:
        # Django marks a summary as HTML.
        item.update(title=one_line(item["title"]), description=escape(one_line(item["description"])))
        feed.add_item(**item)
    return HttpResponse(feed.writeString("utf-8"), content_type="application/atom+xml; charset=utf-8")


def _shown_records(selection: Selection) -> Iterator[Record]:
    return chain(filter(None, [selection.pinned]), selection.all_records())


def _blanks_address(selection: Selection) -> str | None:
    if not selection.blank_count:
        return None
    if selection.pinned is None:
        path = reverse("theme", args=[selection.theme.name])
    elif selection.key:
        path = reverse("merged", args=[selection.pinned.pk, selection.key])
    else:
        path = reverse("similar", args=[selection.pinned.pk])
    kept = {name: value for name, value in selection.query.data.items() if name != "page"}
    return f"{path}?{urlencode(kept | {'blanks': 'only'})}"


def _atom(selection: Selection, name: str, base: str, path: str) -> HttpResponse:
    def item(record: Record) -> dict[str, Any]:
        valued = (field for field in record.fields.all() if field.value and field.attribute in selection.attributes)
        return {
            "title": str(record),
            "link": base + record.get_absolute_url(),
            "description": "; ".join(
                f"{selection.attributes[f.attribute]}: {wording.field_in_words(f)}" for f in valued
            ),
            "unique_id": record.uid.urn,
            "updateddate": max([record.added_at, *(change.seen_at for change in record.changes.all())]),
        }

    return atom_response(name, base + "/", base + path, map(item, selection.load(selection.ids[::-1][:ATOM_ENTRIES])))


def _csv_rows(selection: Selection) -> Iterator[list[Any]]:
    def is_filled(key: str) -> bool:
        return bool(
            selection.index.given(key)[selection.ids].any() or (selection.pinned and fields_of(selection.pinned, key))
        )

    # A merged page shows the dates and the place even where its own call has none.
    headlines = [] if selection.chosen_columns else [e.key for e in selection.dictionary.with_role(Role.HEADLINE)]
    shown = (
        [*selection.columns, *selection.deadlines, *headlines]
        if selection.pinned
        else [*selection.deadlines, *selection.columns]
    )
    keys = [
        key
        for key in dict.fromkeys(
            [*shown, *([] if selection.pinned or selection.chosen_columns else selection.attributes)]
        )
        if key in selection.attributes and is_filled(key)
    ]
    typed = {key for key in keys if selection.dictionary.by_key[key].kind != Kind.TEXT}
    header = [_("Name"), _("Source"), _("Rank"), _("Tags")]
    for key in keys:
        title = str(selection.attributes[key])
        header += [title, _("%(title)s, as written") % {"title": title}] if key in typed else [title]

    def row(record: Record) -> list[Any]:
        cells: list[Any] = [record.name, record.source, ", ".join(record.ranks), ", ".join(record.tags)]
        for key in keys:
            fields = fields_of(record, key)
            mark = f" ({_('last time')})" * any(field.is_lent for field in fields)
            text = "\n".join(field.text for field in fields) + mark
            cells += ["\n".join(_plain(field) + mark for field in fields if field.value)] if key in typed else []
            cells.append(text if len(text) <= _MAX_CELL else text[:_MAX_CELL] + "…")
        doubtful = (key for key in keys if any(field.is_doubtful for field in fields_of(record, key)))
        estimate = selection.estimate_of(record)
        cells += [f"{estimate.start} ({estimate.earliest}/{estimate.latest})" if estimate else ""] * has_estimates
        cells += [wording.called_off_in_words(record.called_off)] * has_called_off
        cells += ["\n".join(map(wording.acceptance_in_words, record.acceptance))] * has_rates
        cells += [record.in_charge, record.notes] * sees_notes
        return [*cells, ", ".join(str(selection.attributes[key]) for key in doubtful)]

    noted = np.concatenate([[], *selection.index.noted().values()])
    ids = np.append(selection.ids, selection.pinned.pk if selection.pinned else -1)
    sees_notes = bool(selection.user) and bool(np.isin(noted, ids).any())
    has_estimates = bool(selection.expected[selection.ids].any())
    called_off = selection.theme.records.exclude(called_off="").values_list("pk", flat=True)
    has_called_off = bool(np.isin(list(called_off), ids).any())
    header += [_("Estimated next deadline")] * has_estimates + [_("Cancelled or postponed")] * has_called_off
    rated = selection.theme.records.exclude(acceptance=[]).values_list("pk", flat=True)
    has_rates = bool(np.isin(list(rated), ids).any())
    header += [_("Acceptance rate")] * has_rates
    header += [_("In charge"), _("Notes")] * sees_notes
    return chain([[*header, _("Doubtful values")]], map(row, _shown_records(selection)))


def _plain(field: Field) -> str:
    if isinstance(field.value, DateValue | Approximate):
        return "/".join(day.isoformat() for day in (field.value.start, field.value.end) if day)
    return wording.value_in_words(field.value)
