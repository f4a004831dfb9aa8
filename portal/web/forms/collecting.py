from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from attrdict.models import Attribute
from extraction.values.kinds import Kind
from portal.collect.intake.address_lists import Addresses, find_addresses, is_running_text
from portal.core.addresses import clean_url
from portal.core.problems import ProblemError
from portal.core.text import one_line
from portal.teach.corrections import MAX_TEXT, read_words

MAX_PASTED = 5000


class _ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.Field):
    """Each file is judged by its own task, so that an empty one does not refuse the others."""

    widget = _ManyFilesInput

    def clean(self, value: list[UploadedFile] | None) -> list[UploadedFile]:
        return value or []


class CollectForm(forms.Form):
    urls = forms.Field(required=False)
    files = ManyFilesField(required=False)  # type: ignore[assignment]
    is_live = forms.BooleanField(required=False)

    def clean_urls(self) -> Addresses | str:
        if is_running_text(text := self.cleaned_data["urls"] or ""):
            return text
        addresses = find_addresses(text)
        if len(addresses.found) + len(addresses.skipped) > MAX_PASTED:
            raise forms.ValidationError(
                _("More than 5,000 addresses were pasted, which is the limit. Upload them as a text file.")
            )
        return addresses

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not (
            self.errors or any(data["urls"]) or any(not file.name.lower().endswith(".css") for file in data["files"])
        ):
            raise forms.ValidationError(_("Paste an address or the text of a call, or choose a file."))
        return data


class ThemeForm(CollectForm):
    title = forms.CharField(max_length=100)
    starter = forms.ChoiceField(choices=[(name, name) for name in ("cfp", "grants")], required=False)

    def clean_title(self) -> str:
        return one_line(self.cleaned_data["title"])

    def clean(self) -> dict[str, Any]:
        """Its pages may come later."""
        return self.cleaned_data


class SearchForm(forms.Form):
    search = forms.CharField(required=False)
    most = forms.IntegerField(required=False)

    def clean_most(self) -> int:
        """`start_search` says what is wrong with it, for the command too."""
        return self.cleaned_data["most"] or 0

    def clean_search(self) -> list[str]:
        return [one_line(line)[:300] for line in self.cleaned_data["search"].splitlines() if line.strip()]


class HandForm(forms.Form):
    """A name, an address, and a box for each of the theme's main attributes."""

    def __init__(self, attributes: list[Attribute], data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.attributes = {f"value-{attribute.key}": attribute for attribute in attributes}
        self.fields["name"] = forms.CharField(label=_("Name"), max_length=300)
        self.fields["url"] = forms.CharField(label=_("Its web page, if it has one"), required=False)
        for name, attribute in self.attributes.items():
            widget = forms.Textarea({"rows": 3}) if attribute.kind == Kind.TEXT else forms.TextInput()
            self.fields[name] = forms.CharField(
                label=str(attribute), required=False, max_length=MAX_TEXT, widget=widget
            )

    def clean(self) -> dict[str, Any]:
        data: dict[str, Any] = self.cleaned_data | {"values": {}}
        for name in ("url", *self.attributes):
            try:
                if data.get(name) and name == "url":
                    data["url"] = clean_url(data["url"])
                elif data.get(name):
                    said = read_words(Kind(self.attributes[name].kind), data[name], None)
                    data["values"][self.attributes[name].key] = said.text, said.value
            except ProblemError as problem:
                self.add_error(name, str(problem))
        return data
