"""Home and the merged pages."""

from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpRequest, JsonResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from extraction.labels.dictionary import Role
from portal.accounts.models import Star
from portal.ranking.index import fields_of
from portal.ranking.selection import Selection, selection_at
from portal.store.models import Record
from portal.web.access import base_url, signed_in
from portal.web.table import cells, pictures
from portal.web.table.controls import filter_controls
from portal.web.table.exports import export

SHOWN_COLUMNS = 6


@require_safe
def home(request: HttpRequest, theme: str | None = None) -> HttpResponseBase:
    return _respond(request, _selection(request, theme=theme))


@require_safe
def merged(request: HttpRequest, record: int, key: str | None = None) -> HttpResponseBase:
    return _respond(request, _selection(request, record=record, key=key))


def _selection(request: HttpRequest, **address: Any) -> Selection:
    try:
        return selection_at(request.GET, signed_in(request), **address)
    except ObjectDoesNotExist:
        raise Http404 from None


def _respond(request: HttpRequest, selection: Selection) -> HttpResponseBase:
    if request.GET.get("format", "html") not in ("html", ""):
        if not selection.is_valid:
            return JsonResponse(
                {"errors": selection.query.problems()}, status=400, json_dumps_params={"ensure_ascii": False}
            )
        return export(selection, selection.title, base_url(request))
    # The filter form sends every field; the address that people share holds only the filled ones.
    filled = {name: value for name, value in request.GET.items() if value and not _is_idle_unit(name, request.GET)}
    if len(filled) < len(request.GET):
        return redirect(f"{request.path}?{urlencode(filled)}".rstrip("?"))
    return render(request, "table/page.html", _context(request, selection), status=200 if selection.is_valid else 400)


def _is_idle_unit(name: str, parameters: QueryDict) -> bool:
    bound, _dot, key = name.partition(".")
    return bound == "unit" and not (parameters.get(f"min.{key}") or parameters.get(f"max.{key}"))


def _context(request: HttpRequest, selection: Selection) -> dict[str, Any]:
    query, pinned = selection.query, selection.pinned
    records = list(selection.page)
    columns = selection.columns if query.get("columns") else selection.columns[:SHOWN_COLUMNS]
    titles = {key: str(attribute) for key, attribute in selection.attributes.items()}
    starred = (
        set(
            Star.objects.filter(user=selection.user, record__in=[*records, *filter(None, [pinned])]).values_list(
                "record", flat=True
            )
        )
        if selection.user
        else set()
    )
    show_next = bool(selection.deadlines and not pinned)

    def row(record: Record) -> dict[str, Any]:
        return {
            "record": record,
            "is_pinned": record is pinned,
            "is_closed": record.pk < selection.index.size
            and selection.open_status.is_dated[record.pk]
            and not selection.open_status.is_open[record.pk],
            "is_starred": record.pk in starred,
            "why": selection.ranking.reason(record) if record is not pinned else selection.round_title,
            "cells": [
                *(
                    [(_("Next deadline"), cells.next_deadline(record, selection.deadlines, titles))]
                    if show_next
                    else []
                ),
                *((titles[key], cells.cell(record, key, selection.deadlines)) for key in columns),
            ],
        }

    shown = [*filter(None, [pinned]), *records]
    return {
        "theme": selection.theme,
        "selection": selection,
        "title": selection.title,
        "heading": titles.get(selection.key or "", selection.key),
        "view_path": request.path if request.path != "/" else reverse("theme", args=[selection.theme.name]),
        "problems": query.problems(),
        "controls": filter_controls(selection),
        "heads": _heads(request, selection, columns, titles, show_next),
        "more_columns": len(selection.columns) - len(columns),
        "rows": [row(record) for record in shown] if query.get("show") in ("", "table", None) else None,
        "timeline": pictures.timeline(selection, shown) if query.get("show") == "timeline" else None,
        "map": pictures.world_map(selection) if query.get("show") == "map" else None,
        "closed_count": int(selection.matching_mask.sum()) - selection.count,
    }


def _heads(
    request: HttpRequest, selection: Selection, columns: list[str], titles: dict[str, str], show_next: bool
) -> list[dict[str, Any]]:
    kept = request.GET.copy()
    for name in ("page", "round", "like", "sort"):
        kept.pop(name, None)
    if kept.get("order") != "closeness":
        kept.pop("order", None)
    by_default = not any(selection.query.get(name) for name in ("sort", "like", "order"))
    heads = (
        [{"title": _("Next deadline"), "href": f"?{kept.urlencode()}", "is_active": by_default}] if show_next else []
    )
    for key in columns:
        if selection.pinned:
            parameters = urlencode(kept.dict() | _same_round(selection, key))
            href, is_active = (
                f"{reverse('merged', args=[selection.pinned.pk, key])}?{parameters}".rstrip("?"),
                key == selection.key,
            )
        else:
            href, is_active = (
                f"?{kept.urlencode()}&{urlencode({'sort': key})}".replace("?&", "?"),
                key == selection.query.get("sort"),
            )
        can_rank = selection.pinned or selection.attributes[key].kind != "text"
        heads.append({"title": titles[key], "href": href if can_rank else "", "is_active": is_active})
    return heads


def _same_round(selection: Selection, key: str) -> dict[str, str]:
    """The round that was clicked, to be kept by the head of a column that has that round too."""
    clicked, pinned = selection.query.get("round"), selection.pinned
    if not (clicked and pinned and selection.key):
        return {}
    entries = [selection.dictionary.by_key.get(each) for each in (key, selection.key)]
    share_rounds = key == selection.key or all(entry and entry.role == Role.MAIN for entry in entries)
    return {"round": clicked} if share_rounds and clicked in [field.round for field in fields_of(pinned, key)] else {}
