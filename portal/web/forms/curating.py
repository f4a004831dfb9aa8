import re

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from extraction.fields.called_off import CalledOff
from portal.collect.placing import page_at
from portal.core.codes import Problem
from portal.core.problems import Message
from portal.core.text import one_line
from portal.store.models import Record


class DetailsForm(forms.Form):
    given_name = forms.CharField(max_length=300, required=False)
    denied_call_off = forms.ChoiceField(choices=[(each.value, "") for each in CalledOff], required=False)
    rank = forms.CharField(max_length=40, required=False)
    tags = forms.CharField(max_length=1000, required=False)
    in_charge = forms.CharField(max_length=100, required=False)
    notes = forms.CharField(max_length=10_000, required=False)

    def clean_given_name(self) -> str:
        return one_line(self.cleaned_data["given_name"])

    def clean_in_charge(self) -> str:
        return one_line(self.cleaned_data["in_charge"])

    def clean_tags(self) -> list[str]:
        tags = list(dict.fromkeys(filter(None, map(one_line, re.split("[,;、，]", self.cleaned_data["tags"])))))
        if any(len(tag) > 60 for tag in tags):
            raise forms.ValidationError(_("A tag may have 60 characters at most. Separate tags with commas."))
        return tags


class MergeForm(forms.Form):
    other = forms.CharField(max_length=2000)

    def __init__(self, data: QueryDict, record: Record, base_url: str) -> None:
        super().__init__(data)
        self.record, self.base_url = record, base_url

    def clean_other(self) -> Record:
        """By a page's own address, or by the record's address in the portal."""
        text, theme = self.cleaned_data["other"], self.record.theme
        page, number = (
            page_at(theme, text),
            re.match(r"(?:#?|/pages/)(\d{1,15})(?:/|$)", text.removeprefix(self.base_url)),
        )
        other = page.record if page else number and theme.records.filter(pk=int(number[1])).first()
        other = other and (other.joined or other)
        if not other or other == self.record:
            raise forms.ValidationError(str(Message.of(Problem.NOT_A_RECORD)))
        return other
