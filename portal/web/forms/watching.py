from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import Http404, QueryDict
from django.utils.translation import gettext as _

from portal.accounts.models import SavedView
from portal.alerts.saved_views import save_view, selection_of
from portal.core.text import one_line

MAX_VIEWS = 200


class SaveViewForm(forms.Form):
    path = forms.CharField()
    query = forms.CharField(required=False)
    name = forms.CharField(required=False)

    def __init__(self, data: QueryDict, user: User) -> None:
        super().__init__(data)
        self.user = user

    def clean_query(self) -> str:
        query = QueryDict(self.cleaned_data["query"], mutable=True)
        for name in ("page", "format", "estimates"):
            query.pop(name, None)
        if self.data.get("with_estimates"):
            query["estimates"] = "yes"
        return query.urlencode()

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        selection = selection_of(data.get("path", ""), data.get("query", ""), self.user)
        if selection is None:
            raise Http404
        if not selection.is_valid:
            raise forms.ValidationError(" ".join(selection.query.problems()))
        others = SavedView.objects.filter(user=self.user).exclude(path=data["path"], query=data.get("query", ""))
        if others.count() >= MAX_VIEWS:
            raise forms.ValidationError(_("You have 200 saved views, which is the limit. Delete one first."))
        return data | {"selection": selection, "name": (one_line(data.get("name", "")) or selection.title)[:200]}

    def save(self) -> SavedView:
        return save_view(self.user, **self.cleaned_data)
