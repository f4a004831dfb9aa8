from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from portal.collect.address_lists import Addresses, find_addresses
from portal.core.text import one_line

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

    def clean_urls(self) -> Addresses:
        addresses = find_addresses(self.cleaned_data["urls"] or "")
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
            raise forms.ValidationError(_("Paste an address, or choose a saved page."))
        return data


class SearchForm(forms.Form):
    search = forms.CharField(required=False)
    most = forms.IntegerField(required=False)

    def clean_most(self) -> int:
        """`start_search` says what is wrong with it, for the command too."""
        return self.cleaned_data["most"] or 0

    def clean_search(self) -> list[str]:
        return [one_line(line)[:300] for line in self.cleaned_data["search"].splitlines() if line.strip()]
