"""Correcting and reviewing. The frame only points; every change is a form on our own page."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from attrdict.editing import add_name, ensure_attribute, known_as, resolve
from attrdict.models import Theme
from extraction.values.kinds import Kind
from portal.core.problems import ProblemError
from portal.core.text import one_line
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from portal.store import rules
from portal.store.models import Correction, Record
from portal.store.records import load_records
from portal.store.resolving import FIRST_ROUND, missing_attributes
from portal.teach import corrections
from portal.teach.learning import request_learning
from portal.web.access import curators_only, current_user, is_curator
from portal.web.admin.dictionary import warning_of_taken_names
from portal.web.forms.teaching import CorrectionForm, name_in_use
from portal.web.locking import locked, locked_record, survivor
from portal.web.replies import go_back, report_errors
from portal.web.table import cells


@login_required
@require_POST
def correct(request: HttpRequest, record: int) -> HttpResponse:
    found, form = survivor(get_object_or_404(Record, pk=record)), CorrectionForm(request.POST)
    try:
        if form.is_valid():
            correction = _save_correction(request, found, form.cleaned_data)
            messages.success(request, _thanks_for(correction))
            return go_back(request, found)
        report_errors(request, form)
    except ProblemError as problem:
        messages.error(request, str(problem))
    except ValidationError as error:
        messages.error(request, error.messages[0])
    # The form opens again with what was typed.
    typed = {name: request.POST.get(name, "")[:2000] for name in ("round", "text", "new_title", "kind")}
    return redirect(f"{found.get_absolute_url()}#{urlencode({'fix': request.POST.get('attribute', '')[:80], **typed})}")


@login_required
@require_POST
@transaction.atomic
def answer(request: HttpRequest, correction: int, action: str) -> HttpResponse:
    """Undoes, keeps or accepts a correction. A member may undo or keep their own, until a curator has accepted it."""
    if action == "accept" and not is_curator(request):
        raise PermissionDenied
    found = locked(Correction, "record__theme", pk=correction)
    if not is_curator(request) and (found.author != request.user or found.by_curator):
        raise PermissionDenied
    {"undo": corrections.undo, "keep": corrections.keep, "accept": corrections.accept}[action](found)
    request_learning(found.record.theme)
    return redirect(found.record)


@curators_only
@require_POST
@transaction.atomic
def add_label(request: HttpRequest, correction: int) -> HttpResponse:
    found = locked(Correction, "record__theme", pk=correction, label__gt="")
    if attribute := resolve(found.record.theme, found.attribute):
        with warning_of_taken_names(request, found.record.theme):
            add_name(attribute, found.label)
        messages.success(
            request, _("“%(label)s” is now a name of “%(title)s”.") % {"label": found.label, "title": attribute}
        )
    return redirect(found.record)


@login_required
def review(request: HttpRequest, theme: str) -> HttpResponse:
    found = get_object_or_404(Theme, name=theme)
    dictionary = rules.published(found).dictionary
    titles = {attribute.key: attribute for attribute in found.attributes.all()}
    ids = found.records.filter(status=Record.Status.LISTED, doubt__gt=0).order_by("-doubt").values_list("pk", flat=True)
    page = Paginator(ids, 30).get_page(request.GET.get("page"))
    waiting = Correction.objects.filter(record__theme=found, is_proposal=True, undone_at=None).select_related("record")
    proposals, rows = [(titles.get(each.attribute), each) for each in waiting[:100]], []
    for record in load_records(page):
        fields = list(record.fields.all())
        present = {field.attribute for field in fields if field.value or field.terms or field.confidence == 1}
        blanked = record.corrections.filter(text="", undone_at=None, overtaken=False, is_proposal=False)
        present |= set(blanked.values_list("attribute", flat=True))
        doubtful = [
            (titles.get(f.attribute), cells.show(record, f, is_deadline=False)) for f in fields if f.is_doubtful
        ]
        # "TBA" is missing too, and yet a field.
        digests = {field.attribute: field.digest for field in fields if field.round == FIRST_ROUND}
        wanted = (entry.key for entry in missing_attributes(present, fields, dictionary))
        missing = [(titles[key], digests.get(key, corrections.BLANK)) for key in wanted]
        rows.append({"record": record, "doubtful": doubtful, "missing": missing})
    pairs = found.records.filter(status=Record.Status.LISTED, maybe_same__status=Record.Status.LISTED)
    context = {"theme": found, "page": page, "rows": rows, "proposals": proposals}
    return render(request, "teach/review.html", context | {"namesakes": pairs.select_related("maybe_same")[:100]})


@curators_only
@require_POST
def learn(request: HttpRequest, theme: str) -> HttpResponse:
    found = get_object_or_404(Theme, name=theme)
    return redirect(start_job(found, Job.Kind.LEARN, [Task(step="learn")], owner=current_user(request)))


def _save_correction(request: HttpRequest, record: Record, data: dict[str, Any]) -> Correction:
    existing = resolve(record.theme, data["attribute"]) if data["attribute"] else None
    if data["attribute"] and not existing:
        raise Http404
    if not existing and not is_curator(request):
        raise PermissionDenied
    author, round_key, said = current_user(request), data["round"], None
    kind = Kind(existing.kind if existing else data["kind"] or Kind.TEXT)
    if not (existing and data["right"]):
        # This may parse the page, which is too slow to do under the lock.
        said = corrections.read_words(
            kind,
            "" if data["wrong"] else data["text"],
            record.pages.filter(pk=data["page"]).first(),
            around=(data["before"], data["after"]),
            is_pointed=data["pointed"],
            letters_before_click=data["at"] if data["pointed"] else None,
        )
    with transaction.atomic():
        record, title = locked_record(record.pk), existing.key if existing else one_line(data["new_title"])
        if said and not existing and (taken := known_as(record.theme, title)):
            # At a second click, the first has made the attribute.
            same = record.corrections.filter(attribute=taken.key, text=said.text, author=author, undone_at=None)
            if made := same.last():
                return made
            raise name_in_use(taken)
        with warning_of_taken_names(request, record.theme):
            attribute = ensure_attribute(record.theme, title, kind)
        request_learning(record.theme)
        if said is None:
            return corrections.confirm(record, attribute, author=author, round_key=round_key, seen=data["right"])
        return corrections.correct(record, attribute, said, author=author, round_key=round_key)


def _thanks_for(correction: Correction) -> str:
    if correction.is_proposal:
        return _("A curator has corrected this value, so yours is a proposal until a curator accepts it.")
    return _("Confirmed.") if correction.confirms else _("Corrected. The portal will learn from it.")
