"""Compare: the calls that an address names, side by side."""

from urllib.parse import quote, urlencode

from django.http import HttpRequest, QueryDict, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from attrdict.models import Theme
from attrdict.spreadsheets import write_rows
from portal.accounts.abstracts import abstract_at
from portal.ranking.query import Query
from portal.ranking.selection import Selection
from portal.store.models import Record
from portal.web.access import signed_in
from portal.web.locking import survivor
from portal.web.replies import download_headers, json_reply
from portal.web.strangers import open_to_strangers
from portal.web.table.comparisons import Comparison

FEWEST, MOST = 2, 6
# As many as a table can have ticked, and some to spare.
_MOST_ASKED = 50


@open_to_strangers
@require_safe
def compare(request: HttpRequest, theme: str) -> HttpResponseBase:
    found = get_object_or_404(Theme, name=theme)
    selection = Selection(found, QueryDict("estimates=yes"), signed_in(request))
    # Apart from the selection, which would filter by the place and so leave estimates out.
    near = Query(QueryDict(urlencode({"near": request.GET.get("near", "")})), selection.dictionary, None)
    ids, notes = _calls(found, request.GET.getlist("call")[:_MOST_ASKED])
    records, problems = list(selection.load(ids)), near.problems()
    comparison = Comparison(selection, records, near) if FEWEST <= len(records) <= MOST else None
    if not comparison:
        problems.append(_("Tick two to six rows to compare them. Ticked now: %(count)s.") % {"count": len(records)})
    kind = request.GET.get("format") or "html"
    if kind == "html":
        context = {
            "theme": found,
            "records": records,
            "comparison": comparison,
            "problems": problems,
            "notes": notes,
            # It serves only Plan, so whoever is sent the address does without it.
            "abstract": abstract_at(selection.user, quote(request.GET.get("paper", "")[:40])) or "",
            "is_from_catalogue": any(record.acceptance or record.series for record in records),
            "lacks_plans": not selection.has_plans,
        }
        return render(request, "table/comparison.html", context, status=400 if problems else 200)
    if problems or not comparison or kind not in ("csv", "json"):
        errors = [*notes, *problems] or [_("A comparison is exported as CSV or JSON.")]
        return json_reply({"errors": errors}, status=400)
    if kind == "json":
        return json_reply(comparison.to_json() | {"notes": notes})
    rows = [*comparison.csv_rows(), *([note] for note in notes)]
    return StreamingHttpResponse(write_rows(rows), headers=download_headers("comparison.csv"))


def _calls(theme: Theme, asked: list[str]) -> tuple[list[int], list[str]]:
    """Returns the ids of the listed records that are meant, in order, and what has become of the others."""
    numbers = [int(each) if each.isdecimal() and len(each) < 16 else 0 for each in asked]
    stored, ids, notes = theme.records.only("theme", "status", "joined").in_bulk(numbers), [], []
    for number in numbers:
        record = survivor(stored[number]) if number in stored else None
        if not record or record.status != Record.Status.LISTED:
            notes.append(_("A call that this address names is not listed here, and is left out."))
            continue
        if record.pk != number:
            notes.append(_("A call that this address names was merged into another, which is shown in its place."))
        ids.append(record.pk)
    return list(dict.fromkeys(ids)), list(dict.fromkeys(notes))
