"""A record's pages and their earlier copies, and what curators do to them."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from portal.collect.identity import merging
from portal.collect.identity.finding import similar_records
from portal.collect.ingest.copies import start_using_copy
from portal.core.problems import ProblemError
from portal.jobs.queue import request_update
from portal.store import rules, wording
from portal.store.facts import fact_of
from portal.store.models import Page, Record, Snapshot
from portal.web.access import base_url, curators_only, current_user
from portal.web.forms.curating import MergeForm
from portal.web.locking import locked, locked_record
from portal.web.replies import report_errors


@curators_only
@require_safe
def pages(request: HttpRequest, record: int) -> HttpResponse:
    found = get_object_or_404(Record, pk=record)
    if found.joined_id:
        return redirect("record_pages", found.joined_id)
    leading = rules.published(found.theme).dictionary.leading_keys
    titles = {attribute.key: attribute for attribute in found.theme.attributes.all()}

    def described(page: Page, copy: Snapshot) -> dict[str, object]:
        read = page if copy.pk == page.snapshot_id else copy
        fields = [each for each in read.found if each.attribute in leading] or read.found[:4]
        values = [(titles.get(each.attribute, each.attribute), wording.fact_in_words(fact_of(each))) for each in fields]
        return {"copy": copy, "name": read.name, "values": values, "is_used": read is page}

    listing = [
        (page, [described(page, copy) for copy in page.snapshots.defer("packed").reverse()])
        for page in found.pages.all()
    ]
    context = {
        "theme": found.theme,
        "record": found,
        "listing": listing,
        "merged": Record.objects.filter(joined=found, brought__isnull=False),
        "can_split": len(listing) > 1 or bool(found.series),
        "similar": [each for each in similar_records(found.theme, found.name, [found.site]) if each != found],
    }
    return render(request, "curating/pages.html", context)


@curators_only
@require_POST
def use_copy(request: HttpRequest, copy: int) -> HttpResponse:
    return redirect(start_using_copy(get_object_or_404(Snapshot, pk=copy), current_user(request)))


@curators_only
@require_POST
@transaction.atomic
def split(request: HttpRequest, page: int) -> HttpResponse:
    found = locked(Page, pk=page)
    try:
        new = merging.split_page(found)
    except ProblemError as problem:
        # No failure: the button is offered only where it can work, so the page has been split off meanwhile.
        messages.info(request, str(problem))
        return redirect(found.record)
    request_update(found.theme)
    messages.success(request, _("This page is now a record of its own."))
    return redirect(new)


@curators_only
@require_POST
@transaction.atomic
def merge(request: HttpRequest, record: int) -> HttpResponse:
    found = locked_record(record)
    form = MergeForm(request.POST, found, base_url(request))
    if not form.is_valid():
        report_errors(request, form)
        return redirect("record_pages", found.pk)
    other = form.cleaned_data["other"]
    if other == found:
        messages.info(request, _("That is already part of this record."))
        return redirect(found)
    name = str(other)
    try:
        merging.merge_records(found, other)
        messages.success(request, _("“%(name)s” is now part of this record.") % {"name": name})
    except ProblemError as problem:
        messages.error(request, str(problem))
    request_update(found.theme)
    return redirect(found)


@curators_only
@require_POST
@transaction.atomic
def unmerge(request: HttpRequest, record: int) -> HttpResponse:
    found = locked(Record, pk=record)
    merging.unmerge(found)
    request_update(found.theme)
    return redirect(found)


@curators_only
@require_POST
@transaction.atomic
def keep_apart(request: HttpRequest, record: int) -> HttpResponse:
    """Takes a pair of namesakes off Review."""
    found = locked(Record, pk=record)
    Record.objects.filter(pk=found.pk).update(maybe_same=None)
    return redirect("review", found.theme.name)
