"""The viewer: a record's page in a frame, beside what was found."""

import re
import zlib
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from attrdict.models import Attribute
from extraction.fields.field import Field as Found
from extraction.labels.dictionary import Role
from extraction.page.document import Span
from extraction.page.formats import Format
from extraction.page.quotes import find_quote
from extraction.values.kinds import Kind
from portal.collect.discovery.anchors import expectations_of
from portal.collect.discovery.call_sites import offered_sites
from portal.core import clock
from portal.core.problems import ProblemError
from portal.jobs.parsers import shared_parsers
from portal.ranking.chances import chances_of
from portal.ranking.interests import note_visit
from portal.store import rules, wording
from portal.store.claims import Copy, revised
from portal.store.estimates import current_estimate
from portal.store.models import Change, Field, Page, Record, Snapshot, Statement
from portal.store.privacy import VISIBLE_PAGES
from portal.store.reader import RawPage
from portal.store.records import load_records
from portal.store.resolving import missing_attributes
from portal.store.series import steps_of
from portal.store.snapshots import raw_of, raw_of_snapshot
from portal.web.access import curators_only, signed_in
from portal.web.frame.rendering import SANDBOX, Surroundings, render_frame
from portal.web.replies import static_text
from portal.web.strangers import open_to_strangers
from portal.web.table import cells

MAX_ROWS = 300


@open_to_strangers
@require_safe
def viewer(request: HttpRequest, record: int) -> HttpResponse:
    found = get_object_or_404(Record, pk=record)
    if found.joined:
        return redirect(found.joined)
    user = signed_in(request)
    shown, visible = next(load_records([record], for_stranger=not user)), Q() if user else VISIBLE_PAGES
    if user:
        note_visit(user, shown)
    pages, field = list(shown.pages.all()), _asked_field(request, shown)
    if field and field.is_lent and (lender := _lender(field)):
        return redirect(f"{lender.get_absolute_url()}?{urlencode({'field': field.attribute, 'round': field.round})}")
    attributes = {
        attribute.key: attribute for attribute in shown.theme.attributes.filter(enabled=True, merged_into=None)
    }
    page = _page_to_show(request, pages, field, shown)
    asked = {name: request.GET[name] for name in ("field", "round", "at") if name in request.GET}
    frame_query = urlencode(asked | {"copy": page.snapshot_id}) if page else ""
    shown_keys = {each.attribute for each in shown.fields.all()}
    context = {
        "theme": shown.theme,
        "record": shown,
        "pages": pages,
        "page": page,
        "frame_url": page and f"{reverse('frame', args=[page.pk])}?{frame_query}".rstrip("?"),
        "sandbox": SANDBOX,
        "targets": _targets(shown, page) if page else {},
        "asked": field,
        "sites": offered_sites(shown, pages) if user else [],
        "lists": Page.objects.filter(visible, rows__record=shown)
        .only("record", "source", "fetch_url", "problem")
        .distinct(),
        "rows": Record.objects.filter(pages__listed_on__record=shown, status=Record.Status.LISTED)
        .only("name", "source", "is_public")
        .order_by("name")[:MAX_ROWS],
        "failed_pages": shown.pages.filter(visible, problem__isnull=False).only("record", "source", "problem"),
        "editions": _editions(shown),
        "estimate": current_estimate(shown.outlook, clock.today()),
        "can_plan": bool(user) and _can_plan(shown),
        "is_being_read": shown.pages.filter(stale=True).exists() or shown.theme.rules_changes.exists(),
        "attributes": sorted(
            attributes.values(),
            key=lambda attribute: (
                not attribute.is_deadline,
                attribute.role == Role.ANY,
                attribute.kind == Kind.TEXT,
                str(attribute),
            ),
        ),
        "kinds": Attribute.KINDS,
        "is_starred": bool(user and shown.stars.filter(user=user).exists()),
        "corrections": _corrections(shown, attributes) if user else [],
        "history": [
            (change, wording.change_in_full(change, attributes.get(change.attribute, change.attribute)))
            for change in shown.changes.all()
            if change.cause == Change.Cause.SOURCE and (user or change.attribute in ("", *shown_keys))
        ],
    }
    return render(request, "viewer/page.html", context | _values_beside_page(shown, attributes))


@open_to_strangers
@require_safe
@xframe_options_sameorigin
def frame(request: HttpRequest, page: int) -> HttpResponse:
    stored = get_object_or_404(Page.objects.select_related("snapshot", "record"), pk=page)
    if request.GET.get("copy", str(stored.snapshot_id)) != str(stored.snapshot_id):
        # What is pointed at in the frame is looked up in the copy that the viewer named.
        return HttpResponse(_("The page has just changed. Reload to see it."), content_type="text/plain; charset=utf-8")
    titles = {attribute.key: str(attribute) for attribute in stored.theme.attributes.all()}
    labels = [
        (_link_id(found), span, _("Compare by: %(title)s") % {"title": titles.get(found.attribute, "")})
        for found in (_found_on(stored) if stored.record.status != Record.Status.LIST else ())
        for span in found.label_spans
    ]
    at = re.fullmatch(r"(\d{1,8})-(\d{1,8})", request.GET.get("at", ""))
    highlight = Span(int(at[1]), int(at[2])) if at else _span_of(stored, _asked_field(request, stored.record))
    return _framed(stored, raw_of(stored), labels, highlight)


@curators_only
@require_safe
@xframe_options_sameorigin
def copy_frame(request: HttpRequest, copy: int) -> HttpResponse:
    snapshot = get_object_or_404(Snapshot, pk=copy)
    return _framed(snapshot.page, raw_of_snapshot(snapshot), [], None)


def _framed(page: Page, raw: RawPage, labels: list[tuple[int, Span, str]], highlight: Span | None) -> HttpResponse:
    # A mail's images tell its sender who reads it, and when. Pasted text may be a mail's HTML.
    around = _surroundings(loads_assets=raw.format is Format.HTML and not page.is_document)
    try:
        rendered = shared_parsers().run(render_frame, raw, labels, highlight, expectations_of(page.theme), around)
    except ProblemError as problem:
        return HttpResponse(str(problem), content_type="text/plain; charset=utf-8", status=503)
    headers = {
        "Content-Security-Policy": rendered.policy,
        "Referrer-Policy": "no-referrer",
        "X-DNS-Prefetch-Control": "off",
        "Cache-Control": "private, no-store",
    }
    return HttpResponse(rendered.html, headers=headers)


def _surroundings(*, loads_assets: bool) -> Surroundings:
    return Surroundings(
        own_hosts=settings.ALLOWED_HOSTS,
        loads_assets=loads_assets,
        css=static_text("frame.css"),
        script=static_text("frame.js"),
        embedded=_("Embedded page: %(name)s"),
        should_lead_to=_("Should lead to: %(words)s"),
        fits_poorly=_("The page behind this link does not fit its words."),
    )


def _editions(record: Record) -> list[Record]:
    linked = Q(pk=record.previous_id) | Q(previous=record) | Q(first_edition=record.first_edition or -1)
    return list(
        record.theme.records.filter(linked, status=Record.Status.LISTED).exclude(pk=record.pk).order_by("-pk")[:12]
    )


def _lender(field: Field) -> Record | None:
    """Returns the earlier edition that a value marked "last time" was taken from."""
    loans = Statement.objects.filter(record=field.record_id, attribute=field.attribute)
    return Record.objects.filter(pk__in=loans.values("lender"), status=Record.Status.LISTED).first()


def _can_plan(record: Record) -> bool:
    dictionary = rules.published(record.theme).dictionary
    if not (record.status == Record.Status.LISTED and dictionary.deadline_keys and dictionary.leading_keys):
        return False
    return bool(chances_of([record], steps_of(dictionary), clock.now())[record.pk])


def _asked_field(request: HttpRequest, record: Record) -> Field | None:
    asked = request.GET.get("field"), request.GET.get("round")
    return next((field for field in record.fields.all() if (field.attribute, field.round) == asked), None)


def _page_to_show(request: HttpRequest, pages: list[Page], field: Field | None, record: Record) -> Page | None:
    """Returns the page that is asked for, or else the first with a label to click, which a splash page has not."""
    wanted = [request.GET.get("page"), str(field and field.page_id)]
    labelled = {each.page_id for each in record.fields.all() if each.label}
    return min(pages, key=lambda page: (*(str(page.pk) != pk for pk in wanted), page.pk not in labelled), default=None)


def _found_on(page: Page) -> list[Found]:
    return revised([Copy(page.snapshot_id or 0, None, page.found)], rules.published(page.theme).dictionary)[0].found


def _link_id(found: Found) -> int:
    """Returns a number for a label's link that holds if the page is read again before its frame is loaded."""
    return zlib.crc32(f"{found.attribute} {found.position}".encode())


def _targets(record: Record, page: Page) -> dict[int, str]:
    """Returns the address of each of the frame's links by its number, which is all that the frame may send."""
    fields = list(record.fields.all())
    targets = {}
    for found in _found_on(page):
        same = [field for field in fields if field.attribute == found.attribute]
        own = next((field for field in same if len(same) > 1 and field.value and field.value == found.value), None)
        query = f"?{urlencode({'round': own.round})}" if own else ""
        targets[_link_id(found)] = reverse("merged", args=[record.pk, found.attribute]) + query
    return targets


def _span_of(page: Page, field: Field | None) -> Span | None:
    """Returns where the field's words stand in the page, if they are from it."""
    if field is None or field.page_id != page.pk:
        return None
    for found in _found_on(page):
        if (
            found.span
            and found.text == field.text
            and field.position in [span[0] for span in (*found.label_spans, found.span)]
        ):
            return found.span
    start = field.position or 0
    quote = find_quote(page.contents.text[start:], field.text)
    return quote and Span(start + quote.start, start + quote.end)


def _corrections(record: Record, attributes: dict[str, Attribute]) -> list[dict[str, Any]]:
    dictionary = rules.published(record.theme).dictionary
    listed = []
    for correction in record.corrections.filter(undone_at=None).select_related("author"):
        entry = dictionary.by_key.get(correction.attribute)
        is_new_label = bool(entry and correction.label and dictionary.match(correction.label, [entry.kind]) is None)
        title = attributes.get(correction.attribute, correction.attribute)
        listed.append({"correction": correction, "title": title, "is_new_label": is_new_label})
    return listed


def _values_beside_page(record: Record, attributes: dict[str, Attribute]) -> dict[str, Any]:
    """Returns the leading attributes with their values, the missing ones among them, and then the others."""
    dictionary = rules.published(record.theme).dictionary
    deadlines = dictionary.deadline_keys
    groups: dict[str, list[cells.Shown]] = {}
    for field in record.fields.all():
        if field.attribute in attributes:
            groups.setdefault(field.attribute, []).append(
                cells.show(record, field, is_deadline=field.attribute in deadlines)
            )
    leading = {key for key in groups if attributes[key].role in (Role.MAIN, Role.HEADLINE, Role.LIST)} or set(groups)
    leading |= groups.keys() & deadlines
    missing = {entry.key for entry in missing_attributes(set(groups), record.fields.all(), dictionary)}
    missing &= attributes.keys()
    return {
        "leading": [
            (attributes[key], groups.get(key, []))
            for key in cells.in_order(dictionary, (leading | missing) & dictionary.by_key.keys())
        ],
        "others": [(attributes[key], shown) for key, shown in groups.items() if key not in leading],
    }
