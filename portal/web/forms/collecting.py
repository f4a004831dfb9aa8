from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from portal.collect.search import MAX_RESULTS
from portal.core.addresses import split_pasted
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

    def clean_urls(self) -> list[str]:
        addresses = split_pasted(self.cleaned_data["urls"] or "")
        if len(addresses) > MAX_PASTED:
            raise forms.ValidationError(
                _("More than 5,000 addresses were pasted, which is the limit. Upload them as a text file.")
            )
        return addresses

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not (self.errors or data["urls"] or any(not file.name.lower().endswith(".css") for file in data["files"])):
            raise forms.ValidationError(_("Paste an address, or choose a saved page."))
        return data


class SearchForm(forms.Form):
    search = forms.CharField(required=False)
    most = forms.IntegerField(min_value=1, max_value=MAX_RESULTS)

    def clean_search(self) -> list[str]:
        return [one_line(line)[:300] for line in self.cleaned_data["search"].splitlines() if line.strip()]
