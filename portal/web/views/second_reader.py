"""A curator's page for the second reader: its state, what it is sent, and what it suggests."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import Avg
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from attrdict.editing import MergeError
from attrdict.models import Theme
from portal.jobs.models import Job
from portal.second_reader import client, jobs, questions, suggesting, trust
from portal.second_reader.asking import may_see_private
from portal.second_reader.models import Answer, Budget, Reader, Suggestion
from portal.store import wording
from portal.store.models import Record
from portal.web.access import curators_only, current_user
from portal.web.forms.editing import EditForm
from portal.web.locking import lock_themes, locked


class ReaderForm(EditForm, forms.Form):
    daily_tokens = forms.IntegerField(
        label=_("Tokens a day, for all themes. 0 pauses it"), min_value=0, max_value=10**9
    )
    may_see_private = forms.BooleanField(label=_("Send this theme's private documents too"), required=False)

    def __init__(self, reader: Reader, data: Any = None) -> None:
        initial = {"daily_tokens": Budget.current().daily_tokens, "may_see_private": reader.may_see_private}
        super().__init__(data, initial=initial)
        if client.is_local():
            del self.fields["may_see_private"]


@curators_only
def reader_page(request: HttpRequest, theme: str) -> HttpResponse:
    found = get_object_or_404(Theme, name=theme, is_sample=False)
    if request.method != "POST":
        return _page(request, found, ReaderForm(Reader.of(found)))
    with transaction.atomic():
        lock_themes()
        reader = jobs.saved_reader(found)
        if not (form := ReaderForm(reader, request.POST)).is_valid():
            return _page(request, found, form)
        Budget.objects.update_or_create(pk=1, defaults={"daily_tokens": form.cleaned_data["daily_tokens"]})
        if "may_see_private" in form.changes:
            Reader.objects.filter(pk=reader.pk).update(may_see_private=form.changes["may_see_private"])
    messages.success(request, _("Saved."))
    return redirect("second_reader", theme)


@curators_only
@require_POST
@transaction.atomic
def act(request: HttpRequest, theme: str) -> HttpResponse:
    found, action = locked(Theme, "pk", name=theme), request.POST.get("do")
    if action == "forget":
        jobs.forget(found)
        messages.success(request, _("Its answers are deleted, and its budget is set to 0."))
    elif action == "suggest" and settings.READER_URL:
        return redirect(suggesting.start_suggesting(found, current_user(request)))
    elif action == "try" and settings.READER_URL:
        asked = request.POST.get("record", "")
        record = get_object_or_404(found.records, pk=asked if asked.isdecimal() else 0)
        return redirect(jobs.try_on(record, current_user(request)))
    elif action in ("retry", "again") and settings.READER_URL:
        jobs.read_again(jobs.saved_reader(found), only_failed=action == "retry")
    return redirect("second_reader", theme)


@curators_only
@require_POST
@transaction.atomic
def answer_suggestion(request: HttpRequest, theme: str, suggestion: int) -> HttpResponse:
    waiting = Suggestion.objects.filter(theme=locked(Theme, "pk", name=theme), pk=suggestion, is_declined=False)
    if "decline" in request.POST:
        waiting.update(is_declined=True)
    for each in waiting:
        try:
            suggesting.accept(each)
        except MergeError as error:
            messages.error(request, str(error))
    return redirect("second_reader", theme)


def _page(request: HttpRequest, theme: Theme, form: ReaderForm) -> HttpResponse:
    reader, answers = Reader.of(theme), Answer.objects.filter(reader__theme=theme)
    current = answers.filter(snapshot__in=theme.pages.values("snapshot")).select_related("snapshot__page__record")
    titles = {each.key: str(each) for each in theme.attributes.all()}
    columns = questions.columns_of(theme, is_private=may_see_private(reader))
    readable, latest = jobs.readable_pages(reader), current.order_by("-asked_at").first()
    context = {
        "theme": theme,
        "form": form,
        "reader": reader,
        "host": urlsplit(reader.url).netloc,
        "is_local": client.is_local(),
        "budget": Budget.current(),
        "job": theme.jobs.filter(kind=Job.Kind.READ, finished_at=None).first(),
        "has_answers": answers.exists(),
        "read_count": current.filter(due="", problem__isnull=True).count(),
        "waiting_count": jobs.waiting_pages(reader).count(),
        "private_count": theme.pages.filter(record__status=Record.Status.LISTED, listed_on=None).count()
        - readable.count(),
        "tokens_a_page": round(current.filter(tokens__gt=0).aggregate(mean=Avg("tokens", default=0))["mean"]),
        "tally": trust.tally_of(reader) if reader.pk else None,
        "failures": current.filter(problem__isnull=False).order_by("-asked_at")[:10],
        "instructions": questions.question(theme, columns)[0] if columns else "",
        "records": theme.records.filter(pk__in=readable.values("record")).order_by("-doubt", "-pk")[:50],
        "latest": latest,
        "quotes": [(titles.get(key, key), words, _outcome(latest, key, words)) for key, _, words, _ in latest.quotes]
        if latest
        else [],
        "suggestions": [
            (each, [titles.get(key, key) for key in each.merged])
            for each in Suggestion.objects.filter(theme=theme, is_declined=False)
        ],
    }
    return render(request, "curating/second_reader.html", context, status=400 if form.errors else 200)


def _outcome(answer: Answer, key: str, words: str) -> str:
    """Returns what the portal made of one quote, or "" if it was dropped."""
    letters = "".join(words.split()).casefold()
    for field in (each for each in answer.found if each.attribute == key):
        own = "".join(field.text.split()).casefold()
        if own in letters or letters in own:
            return wording.value_in_words(field.value) or field.text
    return ""
