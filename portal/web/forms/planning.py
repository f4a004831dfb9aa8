from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from portal.accounts.models import Plan
from portal.core.text import one_line
from portal.web.abstracts import tidy_abstract
from portal.web.forms.editing import EditForm


class PlanForm(EditForm, forms.Form):
    title = forms.CharField(label=_("Title"), max_length=200)
    abstract = forms.CharField(label=_("Abstract"), required=False, widget=forms.Textarea({"rows": 3}))
    needed_by = forms.DateField(
        label=_("The decision is needed by"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )
    draft_days = forms.IntegerField(
        label=_("Days before each deadline that a draft is due"), required=False, min_value=1, max_value=365
    )
    is_shared = forms.BooleanField(label=_("Let everyone in the lab read this plan"), required=False)

    def __init__(self, plan: Plan, request: HttpRequest) -> None:
        stored = {name: getattr(plan, name) for name in self.base_fields}
        super().__init__(request.POST if request.method == "POST" else None, initial=stored)
        self.request = request

    def clean_abstract(self) -> str:
        return tidy_abstract(self.request, self.cleaned_data["abstract"])

    def clean_title(self) -> str:
        return one_line(self.cleaned_data["title"])


class AddStepForm(forms.Form):
    record = forms.IntegerField(min_value=1, max_value=2**62)
    due = forms.DateField(required=False, input_formats=["%Y-%m-%d"])
