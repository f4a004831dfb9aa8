"""Home and the merged pages."""

from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.decorators import login_required
from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import MAX_URL_REDIRECT_LENGTH
from django.views.decorators.http import require_POST, require_safe

from attrdict.models import DEFAULT_THEME
from portal.accounts.abstracts import keep_abstract
from portal.accounts.models import Star
from portal.ranking.selection import Selection, selection_at
from portal.store.models import Subscription
from portal.store.staleness import is_being_read
from portal.web.abstracts import tidy_abstract
from portal.web.access import current_user, is_curator, signed_in
from portal.web.replies import go_back, json_reply
from portal.web.strangers import open_to_strangers
from portal.web.subjects import SUBJECTS
from portal.web.table import columns, maps, timelines
from portal.web.table.controls import filter_controls
from portal.web.table.exports import export
from portal.web.table.menus import column_menus
from portal.web.table.rows import row_of

FEW_CALLS = 10


@open_to_strangers
@require_safe
def home(request: HttpRequest, theme: str | None = None) -> HttpResponseBase:
    return _respond(request, _selection(request, theme=theme))


@open_to_strangers
@require_safe
def merged(request: HttpRequest, record: int, key: str | None = None) -> HttpResponseBase:
    return _respond(request, _selection(request, record=record, key=key))


@login_required
@require_POST
def apply_filters(request: HttpRequest) -> HttpResponse:
    """Leads to the view that the form describes, with a key in place of its abstract."""
    filled = {
        name: value for name, value in request.POST.items() if name not in ("csrfmiddlewaretoken", "next", "like")
    }
    if abstract := tidy_abstract(request, request.POST.get("like", "")):
        filled["paper"] = keep_abstract(current_user(request), abstract)
    return redirect(f"{go_back(request)['Location']}?{urlencode(filled)}")


def _selection(request: HttpRequest, **address: Any) -> Selection:
    try:
        return selection_at(request.GET, signed_in(request), **address)
    except ObjectDoesNotExist:
        raise Http404 from None


def _respond(request: HttpRequest, selection: Selection) -> HttpResponseBase:
    if request.GET.get("format", "html") not in ("html", ""):
        if not selection.is_valid:
            return json_reply({"errors": selection.query.problems()}, status=400)
        return export(selection, selection.title, request)
    # Estimates have a tab of their own, but a paper's venues and one's stars are of whole series.
    if not selection.query.get("estimates") and (selection.abstract or selection.query.get("starred")):
        selection.shows_estimates = True
    # The forms send every field; the address that people share holds only the filled ones.
    filled = {name: value for name, value in request.GET.items() if value and not _is_idle_unit(name, request.GET)}
    if filled.pop("column", None):
        filled["columns"] = ",".join(request.GET.getlist("column"))
    if selection.is_valid and selection.page.number > (last := selection.page.paginator.num_pages):
        filled["page"] = str(last)
    tidy = f"{request.path}?{urlencode(filled, safe=',')}".rstrip("?")
    if filled != request.GET.dict() and len(tidy) < MAX_URL_REDIRECT_LENGTH:
        return redirect(tidy)
    return render(request, "table/page.html", _context(request, selection), status=200 if selection.is_valid else 400)


def _is_idle_unit(name: str, parameters: QueryDict) -> bool:
    """Whether the parameter is the unit of an amount that has no bounds."""
    bound, _dot, key = name.partition(".")
    return bound == "unit" and not (parameters.get(f"min.{key}") or parameters.get(f"max.{key}"))


def _context(request: HttpRequest, selection: Selection) -> dict[str, Any]:
    query, theme, records = selection.query, selection.theme, list(selection.page)
    shown, keys = [*filter(None, [selection.pinned]), *records], columns.shown_columns(selection, records)
    heads = columns.heads(selection, keys, request.GET)
    stars = Star.objects.filter(user=selection.user, record__in=shown) if selection.user else Star.objects.none()
    starred, show = set(stars.values_list("record", flat=True)), query.get("show") or "table"
    return {
        "theme": theme,
        "selection": selection,
        "title": selection.title,
        "heading": selection.attributes.get(selection.key or "", selection.key),
        "view_path": request.path if request.path != "/" else reverse("theme", args=[theme.name]),
        "problems": query.problems(),
        "controls": filter_controls(selection, keys),
        "heads": heads,
        "is_own_choice": not selection.chosen_columns and bool(columns.remembered_columns(selection)),
        "column_choices": [(head, head.key in keys) for head in columns.choices(selection, keys)],
        "rows": [row_of(selection, each, heads, is_starred=each.pk in starred) for each in shown if show == "table"],
        "timeline": timelines.timeline(selection, shown) if show == "timeline" else None,
        "map": maps.world_map(selection) if show == "map" else None,
        "closed_count": int(selection.matching_mask.sum()) - selection.count,
        "estimate_count": int(selection.expected[selection.ids].sum()),
        "has_estimates": bool(selection.status.is_expected.any()),
        "is_from_catalogue": any(record.series for record in shown),
        "offers_catalogue": not selection.pinned and not request.GET and _offers_catalogue(selection),
        "subjects": SUBJECTS,
        "has_venues": bool(selection.deadlines and selection.steps.event),
        "lacks_plans": not selection.has_plans,
        "is_being_read": is_curator(request) and is_being_read(theme),
        **(column_menus(selection, heads) if is_curator(request) else {"menus": [(head, None) for head in heads]}),
    }


def _offers_catalogue(selection: Selection) -> bool:
    """Whether to offer the catalogue: on the first screen, until there is enough to compare."""
    is_first = selection.theme.is_sample or selection.theme.name == DEFAULT_THEME
    is_bare = selection.theme.is_sample or selection.index.listed().sum() < FEW_CALLS
    return bool(is_first and is_bare and not Subscription.objects.filter(theme__name=DEFAULT_THEME).exists())
