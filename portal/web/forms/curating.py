import re

from django import forms
from django.utils.translation import gettext as _

from portal.core.text import one_line


class DetailsForm(forms.Form):
    rank = forms.CharField(max_length=40, required=False)
    tags = forms.CharField(max_length=1000, required=False)
    notes = forms.CharField(max_length=10_000, required=False)

    def clean_tags(self) -> list[str]:
        tags = list(dict.fromkeys(filter(None, map(one_line, re.split("[,;、，]", self.cleaned_data["tags"])))))
        if any(len(tag) > 60 for tag in tags):
            raise forms.ValidationError(_("A tag may have 60 characters at most. Part tags with commas."))
        return tags
