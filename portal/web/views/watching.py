"""Stars, saved views, news and private feeds."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from portal.accounts.models import Notice, Profile, SavedView, Star, new_token
from portal.accounts.users import profile_of, speak_as
from portal.alerts.notices import in_words
from portal.alerts.saved_views import calendar_of, set_star
from portal.web.access import base_url, current_user
from portal.web.forms.watching import SaveViewForm
from portal.web.locking import lock_theme_of, locked_record
from portal.web.replies import go_back, report_errors
from portal.web.table.exports import ATOM_ENTRIES, atom_response, export


@login_required
@require_POST
@transaction.atomic
def star(request: HttpRequest, record: int) -> HttpResponse:
    found, user = locked_record(record), current_user(request)
    set_star(user, found, is_starred=request.POST.get("starred") == "yes")
    _remember_language(request)
    return go_back(request, found)


@login_required
@require_POST
def save_view(request: HttpRequest) -> HttpResponse:
    form = SaveViewForm(request.POST, current_user(request))
    if not form.is_valid():
        report_errors(request, form)
        return redirect("watching")
    view = form.save()
    _remember_language(request)
    return redirect(f"{reverse('watching')}#view-{view.pk}")


@login_required
@require_POST
@transaction.atomic
def change_view(request: HttpRequest, view: int, action: str) -> HttpResponse:
    if not lock_theme_of(SavedView.objects.filter(pk=view)):
        return redirect("watching")
    found = get_object_or_404(SavedView, pk=view, user=current_user(request))
    if action == "delete":
        found.delete()
        messages.success(request, _("“%(name)s” was deleted.") % {"name": found})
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
        "taken_port": settings.TAKEN_PORT,
        "profile": profile_of(user),
    }
    return render(request, "watching/page.html", context)


@login_not_required
@require_safe
def view_feed(request: HttpRequest, token: str, kind: str) -> HttpResponseBase:
    """Serves a calendar program, which cannot sign in, so the secret address stands for a password."""
    view = get_object_or_404(SavedView, token=token, user__is_active=True)
    speak_as(profile_of(view.user))
    selection = calendar_of(view, f"format={kind}")
    if selection is None:
        raise Http404
    return export(selection, view.name, request)


@login_not_required
@require_safe
def news_feed(request: HttpRequest, token: str) -> HttpResponse:
    profile = get_object_or_404(Profile, news_token=token, user__is_active=True)
    speak_as(profile)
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
    return atom_response(
        str(_("Watching")), base_url(request) + reverse("watching"), base_url(request) + request.path, items
    )


def _remember_language(request: HttpRequest) -> None:
    Profile.objects.filter(user=current_user(request)).update(language=request.LANGUAGE_CODE)
