from typing import Any

from django import forms
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from attrdict.models import Attribute
from extraction.values.kinds import Kind
from portal.web.forms.editing import EditModelForm


class ColumnForm(EditModelForm):
    """The title that the reader sees, the kind, and a choice's values."""

    class Meta:
        model = Attribute
        fields = ["title", "title_ja", "kind", "choices"]
        widgets = {"choices": forms.Textarea({"rows": 4})}

    def __init__(self, attribute: Attribute, data: Any = None) -> None:
        super().__init__(data, instance=attribute, auto_id=False)
        # A page that has gone stale is taken with the fields that it showed.
        is_japanese = "title_ja" in data if data else get_language() == "ja" and attribute.title_ja
        del self.fields["title" if is_japanese else "title_ja"]
        if not ("choices" in data if data else attribute.kind == Kind.CHOICE):
            del self.fields["choices"]

    def clean_kind(self) -> str:
        if self.instance.is_deadline and self.cleaned_data["kind"] != Kind.DATE:
            raise forms.ValidationError(_("This column says whether a record is open, so it must stay a date."))
        return str(self.cleaned_data["kind"])
