from typing import Any

from django import forms
from django.utils.translation import gettext as _

from attrdict.models import Attribute
from portal.core.text import one_line


def name_in_use(attribute: Attribute) -> forms.ValidationError:
    sentence = _("There is already an attribute “%(title)s”. Use that one, or give the new one another name.")
    return forms.ValidationError(sentence % {"title": attribute})


class CorrectionForm(forms.Form):
    attribute = forms.CharField(required=False, max_length=80)
    new_title = forms.CharField(required=False, max_length=100)
    kind = forms.ChoiceField(required=False, choices=Attribute.KINDS)
    round = forms.CharField(required=False, max_length=140)
    text = forms.CharField(required=False)
    page = forms.IntegerField(required=False)
    before = forms.CharField(required=False, max_length=400)
    after = forms.CharField(required=False, max_length=400)
    at = forms.IntegerField(required=False, min_value=0, max_value=100_000)
    pointed = forms.BooleanField(required=False)
    right = forms.CharField(required=False, max_length=16)
    wrong = forms.BooleanField(required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        if not data.get("attribute") and not one_line(data.get("new_title", "")):
            raise forms.ValidationError(_("Give the new attribute a name."))
        if not data.get("text") and not data["wrong"] and not data["right"]:
            raise forms.ValidationError(_("Point at the value in the page, or type it."))
        return data
