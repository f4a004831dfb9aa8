"""Stars, saved views, news, private feeds and the account page."""

from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from portal.accounts.models import Notice, Profile, SavedView, Star, Visit, new_token
from portal.alerts.notices import in_words, selection_of
from portal.core.text import one_line
from portal.ranking.query import PlaceField
from portal.store.models import Record
from portal.web.access import base_url, current_user, profile_of, zone_named
from portal.web.table.exports import ATOM_ENTRIES, atom_response, export
from portal.web.views.tables import title_of

MAX_VIEWS = 200


def go_back(request: HttpRequest, fallback: Any = "home") -> HttpResponse:
    target = request.POST.get("next", "")
    return redirect(target if target.startswith("/") and url_has_allowed_host_and_scheme(target, None) else fallback)


@login_required
@require_POST
def star(request: HttpRequest, record: int) -> HttpResponse:
    found, user = get_object_or_404(Record, pk=record), current_user(request)
    if request.POST.get("starred") == "yes":
        Star.objects.get_or_create(user=user, record=found)
        _remember_language(request)
    else:
        Star.objects.filter(user=user, record=found).delete()
    return go_back(request, found)


@login_required
@require_POST
def save_view(request: HttpRequest) -> HttpResponse:
    user, path = current_user(request), one_line(request.POST.get("path", ""))
    query = QueryDict(request.POST.get("query", ""), mutable=True)
    for name in ("page", "format"):
        query.pop(name, None)
    selection = selection_of(path, query.urlencode(), user)
    if not selection.is_valid or SavedView.objects.filter(user=user).count() >= MAX_VIEWS:
        messages.error(
            request,
            " ".join(selection.query.problems())
            or _("You have 200 saved views, which is the limit. Delete one first."),
        )
        return redirect("watching")
    name = (one_line(request.POST.get("name", "")) or title_of(selection))[:200]
    details = {"name": name, "theme": selection.theme, "seen": selection.ids.tolist()}
    view = SavedView.objects.update_or_create(
        user=user, path=path, query=query.urlencode(), defaults={"name": name}, create_defaults=details
    )[0]
    _remember_language(request)
    return redirect(f"{reverse('watching')}#view-{view.pk}")


@login_required
@require_POST
def change_view(request: HttpRequest, view: int, action: str) -> HttpResponse:
    found = get_object_or_404(SavedView, pk=view, user=current_user(request))
    if action == "delete":
        found.delete()
    else:
        SavedView.objects.filter(pk=view).update(token=new_token())
        messages.success(request, _("The old address no longer works. Subscribe again with the new one."))
    return redirect("watching")


@login_required
def watching(request: HttpRequest) -> HttpResponse:
    user = current_user(request)
    notices = Notice.objects.filter(user=user)
    if request.method == "POST":
        notices.update(read=True)
        return redirect("watching")
    page = Paginator(notices.select_related("record"), 50).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "news": in_words(page),
        "views": SavedView.objects.filter(user=user).defer("seen"),
        "stars": Star.objects.filter(user=user).select_related("record__theme").order_by("-pk")[:200],
        "base_url": base_url(request),
        "is_local": not settings.PORTAL_URL,
        "profile": profile_of(user),
    }
    return render(request, "lab/watching.html", context)


@login_not_required
@require_safe
def view_feed(request: HttpRequest, token: str, kind: str) -> HttpResponseBase:
    """The address is the password."""
    view = get_object_or_404(SavedView, token=token, user__is_active=True)
    _speak_as(profile_of(view.user))
    # A calendar keeps a call after its deadline: the notification and the meeting are still to come.
    selection = selection_of(view.path, f"{view.query}&format={kind}", view.user)
    if not selection.is_valid:
        raise Http404
    if kind == "ics":
        selection.keep(view.seen)
    return export(selection, view.name, base_url(request))


@login_not_required
@require_safe
def news_feed(request: HttpRequest, token: str) -> HttpResponse:
    profile = get_object_or_404(Profile, news_token=token, user__is_active=True)
    _speak_as(profile)
    items = (
        {
            "title": f"{news.notice.record}: {news.sentence}",
            "description": news.sentence,
            "link": base_url(request) + news.notice.record.get_absolute_url(),
            "unique_id": f"{news.notice.record.uid.urn}#{news.notice.pk}",
            "updateddate": news.notice.at,
        }
        for news in in_words(Notice.objects.filter(user=profile.user).select_related("record")[: ATOM_ENTRIES * 4])
    )
    return atom_response(str(_("Watching")), base_url(request) + reverse("watching"), items)


class ProfileForm(forms.Form):
    email = forms.EmailField(label=_("E-mail address"), required=False)
    wants_mail = forms.BooleanField(label=_("Send me news by e-mail"), required=False)
    place = PlaceField(
        label=_("My place"), required=False, max_length=200, help_text=_("Distances are measured from here.")
    )
    zone = forms.ChoiceField(
        label=_("Time zone"),
        required=False,
        choices=lambda: [("", _("As the browser")), *((name, name) for name in sorted(available_timezones()))],
    )


@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, action = current_user(request), request.POST.get("action")
    profile = profile_of(user)
    initial = {"email": user.email, "wants_mail": profile.wants_mail, "place": profile.place, "zone": profile.zone}
    form = ProfileForm(request.POST if action == "profile" else None, initial=initial)
    password = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(
        user, request.POST if action == "password" else None
    )
    if action == "profile" and form.is_valid():
        user.email = form.cleaned_data["email"]
        user.save(update_fields=["email"])
        profile.place, profile.zone, profile.wants_mail = (
            form.data["place"].strip(),
            form.cleaned_data["zone"],
            form.cleaned_data["wants_mail"],
        )
    elif action == "password" and password.is_valid():
        update_session_auth_hash(request, password.save())
    elif action == "forget":
        Visit.objects.filter(user=user).delete()
    elif action == "revoke":
        profile.news_token = new_token()
    else:
        context = {
            "form": form,
            "password": password,
            "visits": Visit.objects.filter(user=user).count(),
            "has_mail": bool(settings.EMAIL_HOST),
        }
        return render(request, "lab/account.html", context)
    profile.language = request.LANGUAGE_CODE
    profile.save()
    messages.success(request, _("Saved."))
    return go_back(request, "account")


def _remember_language(request: HttpRequest) -> None:
    Profile.objects.filter(user=current_user(request)).update(language=request.LANGUAGE_CODE)


def _speak_as(profile: Profile) -> None:
    translation.activate(profile.language)
    timezone.activate(zone_named(profile.zone) or "UTC")
