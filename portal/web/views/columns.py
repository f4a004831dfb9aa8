"""Choosing a table's columns for oneself, and mending them for everyone."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from attrdict import editing
from attrdict.models import Attribute, Theme
from portal.accounts.models import ColumnChoice
from portal.ranking.query import DEADLINE
from portal.ranking.selection import taught_keys
from portal.web.access import curators_only, current_user
from portal.web.forms.columns import ColumnForm
from portal.web.locking import locked
from portal.web.replies import go_back, report_errors

_DONE = {
    "merge": _("“%(title)s” is now part of “%(other)s”."),
    "apart": _("“%(title)s” and “%(other)s” stay apart."),
    "part": _("“%(title)s” is a column of its own again."),
    "restore": _("“%(title)s” is changed for everyone."),
    "hide": _("“%(title)s” is hidden. Columns has it still."),
    "show": _("“%(title)s” is not hidden."),
    "name": _("Rows are named by “%(title)s”."),
    "unname": _("“%(title)s” no longer names the rows."),
}


@login_required
@require_POST
@transaction.atomic
def choose(request: HttpRequest, theme: str) -> HttpResponse:
    """Remembers the ticked columns. With none, or on a reset, the table has the theme's own again."""
    found, user = locked(Theme, "pk", name=theme), current_user(request)
    known = {DEADLINE, *found.attributes.values_list("key", flat=True)}
    keys = [key for key in dict.fromkeys(request.POST.getlist("column")) if key in known]
    if "reset" in request.POST or not keys:
        ColumnChoice.objects.filter(user=user, theme=found).delete()
        return _back(request, found, [])
    choice = {"shown": keys, "offered": taught_keys(found)}
    ColumnChoice.objects.update_or_create(user=user, theme=found, defaults=choice)
    return _back(request, found, keys)


@curators_only
@require_POST
@transaction.atomic
def mend(request: HttpRequest, theme: str, key: str) -> HttpResponse:
    found, action = locked(Theme, "pk", name=theme), request.POST.get("do", "")
    attribute = found.attributes.filter(key=key).first()
    other = found.attributes.filter(key=request.POST.get("other", "").replace("\0", "")).first()
    if not attribute or (action in ("merge", "apart") and not other):
        messages.error(request, _("That column is no longer there, so nothing was changed."))
    elif attribute.merged_into and action != "part":
        messages.warning(request, _("“%(title)s” is now part of “%(other)s”.") % _titles(attribute, attribute.survivor))
    elif action == "save":
        _save(request, attribute)
    else:
        try:
            messages.success(request, _act(action, attribute, other))
        except editing.MergeError as error:
            messages.error(request, str(error))
        if action in ("hide", "name", "show", "unname"):
            _follow_in_own_choice(request, attribute, is_shown=action in ("show", "unname"))
            return _back(request, found, [])
    return go_back(request, reverse("theme", args=[theme]))


def _save(request: HttpRequest, attribute: Attribute) -> None:
    form = ColumnForm(attribute, request.POST)
    if not form.is_valid():
        report_errors(request, form)
    elif form.changed_data:
        first = {name: form.initial[name] for name in form.changed_data if name != "choices"} | attribute.former
        attribute.former = {name: was for name, was in first.items() if was != getattr(attribute, name)}
        editing.save_edited(attribute)
        messages.success(request, _("“%(title)s” is changed for everyone.") % _titles(attribute))


def _act(action: str, attribute: Attribute, other: Attribute | None) -> str:
    """Does what a button of the column's menu asks, and returns what to tell the curator. Raises MergeError."""
    if action == "merge" and other:
        editing.merge(other, [attribute])
    elif action == "apart" and other:
        editing.keep_apart(attribute, other)
    elif action == "part":
        editing.part(attribute)
    elif action == "restore":
        editing.set_values(attribute, **attribute.former, former={})
    elif action in ("hide", "show"):
        editing.set_values(attribute, is_hidden=action == "hide")
    elif action in ("name", "unname"):
        editing.use_as_name(attribute, action == "name")
    return _DONE.get(action, "") % _titles(attribute, other)


def _titles(attribute: Attribute, other: Attribute | None = None) -> dict[str, object]:
    return {"title": attribute, "other": other}


def _follow_in_own_choice(request: HttpRequest, attribute: Attribute, *, is_shown: bool) -> None:
    """Shows or hides the column in the curator's own choice too, which would otherwise hide what they did."""
    own = {attribute.key, *attribute.aliases.values_list("key", flat=True)}
    for choice in ColumnChoice.objects.filter(user=current_user(request), theme=attribute.theme):
        choice.shown = [key for key in choice.shown if key not in own] + [attribute.key] * is_shown
        choice.save()


def _back(request: HttpRequest, theme: Theme, columns: list[str]) -> HttpResponse:
    """Redirects to the view that the form stood in, with these as its `columns`."""
    address = urlsplit(go_back(request, reverse("theme", args=[theme.name]))["Location"])
    asked = dict(parse_qsl(address.query)) | {"columns": ",".join(columns)}
    query = urlencode({name: value for name, value in asked.items() if value}, safe=",")
    return redirect(f"{address.path}?{query}".rstrip("?"))
