import re
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from extraction.fields.called_off import CalledOff
from portal.collect.identity.finding import page_at
from portal.core.codes import Problem
from portal.core.problems import Message
from portal.core.text import one_line
from portal.store.models import Record
from portal.store.wording import called_off_in_words
from portal.web.forms.editing import EditForm
from portal.web.locking import survivor


class TagsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        tags = list(dict.fromkeys(filter(None, map(one_line, re.split("[,;、，]", super().clean(value))))))
        if any(len(tag) > 60 for tag in tags):
            raise forms.ValidationError(_("A tag may have 60 characters at most. Separate tags with commas."))
        return tags


class DetailsForm(EditForm, forms.Form):
    given_name = forms.CharField(label=_("Name, in place of the one that was found"), max_length=300, required=False)
    rank = forms.CharField(label=_("Rank"), max_length=40, required=False)
    tags = TagsField(label=_("Tags, separated by commas"), max_length=1000, required=False)
    denied_call_off = forms.ChoiceField(choices=[(each.value, "") for each in CalledOff], required=False)
    in_charge = forms.CharField(label=_("In charge"), max_length=100, required=False)
    notes = forms.CharField(label=_("Notes"), max_length=10_000, required=False, widget=forms.Textarea({"rows": 3}))

    def __init__(self, record: Record, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={name: getattr(record, name) for name in self.base_fields})
        self.fields["given_name"].widget.attrs["placeholder"] = record.name
        if mark := record.called_off or record.denied_call_off:
            denial = self.fields["denied_call_off"]
            denial.label = _("The mark “%(mark)s” is wrong") % {"mark": called_off_in_words(mark)}
            denial.widget = _MarkCheckboxInput(mark)
            self.initial["denied_call_off"] = "" if record.called_off else mark
        else:
            del self.fields["denied_call_off"]

    def clean_given_name(self) -> str:
        return one_line(self.cleaned_data["given_name"])

    def clean_in_charge(self) -> str:
        return one_line(self.cleaned_data["in_charge"])


class _MarkCheckboxInput(forms.CheckboxInput):
    """Sends the mark that it stood beside, since the page may say something else by then."""

    def __init__(self, mark: str) -> None:
        super().__init__()
        self.mark = mark

    def format_value(self, value: Any) -> str:
        return self.mark

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return data.get(name, "")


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
        if not other:
            raise forms.ValidationError(str(Message.of(Problem.NOT_A_RECORD)))
        return survivor(other)
