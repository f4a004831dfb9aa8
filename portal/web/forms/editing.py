"""Forms that edit what someone else may have changed since the page was opened."""

import hashlib
from typing import Any

from django import forms
from django.template.defaultfilters import linebreaksbr
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from attrdict.models import lines


class EditedField(forms.BoundField):
    """Its page carries a digest of the value that it showed. Left as shown, it has the value that is stored now."""

    def __str__(self) -> SafeString:
        is_new = isinstance(self.form, forms.BaseModelForm) and self.form.instance._state.adding
        if is_new or self.is_hidden or self.field.disabled:
            return self.as_widget()
        # After a conflict too, so that saving again replaces the value that the person has now seen.
        digest = self._digest(self.initial)
        return self.as_widget() + forms.HiddenInput().render(self.html_initial_name, digest)

    __html__ = __str__

    @property
    def data(self) -> Any:
        return self.field.prepare_value(self.initial) if self._was_shown(super().data) else super().data

    @property
    def is_changed(self) -> bool:
        return not self.field.disabled and self._text(self.data) != self._text(self.initial)

    def conflicts_with(self, cleaned: Any) -> bool:
        """Whether someone else has changed it too, and to something else."""
        is_stale = self.html_initial_name in self.form.data and not self._was_shown(self.initial)
        return is_stale and self.is_changed and lines(self._text(cleaned)) != lines(self._text(self.initial))

    def stored_in_words(self) -> str:
        stored = self._text(self.initial)
        choices = {str(value): str(label) for value, label in getattr(self.field, "choices", ())}
        return "\n".join(choices.get(line, line) for line in stored.splitlines()) or "—"

    def _was_shown(self, value: Any) -> bool:
        return self.form.data.get(self.html_initial_name) == self._digest(value)

    def _digest(self, value: Any) -> str:
        return hashlib.sha256(self._text(value).encode(errors="replace")).hexdigest()[:16]

    def _text(self, value: Any) -> str:
        """The same for a stored value and for what a browser sends back for it."""
        value = self.field.prepare_value(value)
        if isinstance(self.field.widget, forms.CheckboxInput):
            return "yes" if value else ""
        if isinstance(value, list):
            return "\n".join(sorted(map(str, value)))
        text = "" if value is None else str(value).strip().replace("\r\n", "\n").replace("\r", "\n")
        return text if isinstance(self.field.widget, forms.Textarea) else text.replace("\n", "")


class EditForm(forms.BaseForm):
    """Changes only the fields that the person changed, and refuses one that someone else has changed meanwhile.

    Give it the stored values as `initial` or `instance`, read under the lock that it is saved under.
    """

    bound_field_class = EditedField

    @property
    def changed_data(self) -> list[str]:
        return [field.name for field in self._edited_fields() if field.is_changed]

    @property
    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def clean(self) -> dict[str, Any] | None:
        sentence = _("Someone has changed this meanwhile, so nothing was saved. Save again to replace it. It is now:")
        for field in self._edited_fields():
            if field.name in self.cleaned_data and field.conflicts_with(self.cleaned_data[field.name]):
                theirs = linebreaksbr(field.stored_in_words())
                self.add_error(field.name, format_html('{}<p class="notes">{}</p>', sentence, theirs))
        return super().clean()

    def _edited_fields(self) -> list[EditedField]:
        return [field for field in self if isinstance(field, EditedField)]


class EditModelForm(EditForm, forms.ModelForm):
    """The same, for the admin."""
