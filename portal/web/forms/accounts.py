from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.utils.translation import gettext_lazy as _

from portal.accounts.users import count_attempt, forget_attempts, users_named
from portal.ranking.query import PlaceField
from portal.web.forms.editing import EditForm


class LimitedSignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username", "")
        if not count_attempt(username):
            raise forms.ValidationError(
                _("Too many wrong passwords for this account. Wait 15 minutes, or ask the owner for a sign-in link.")
            )
        cleaned = super().clean()
        if self.user_cache:
            forget_attempts(username)
        return cleaned


class InviteForm(forms.Form):
    name = forms.CharField(label=_("Their account's name"), help_text=_("One word, in any script, with no space."))
    as_curator = forms.BooleanField(
        label=_("Make them a curator, who edits the dictionary and the records"), required=False
    )
    has_account = forms.BooleanField(label=_("They have an account, and need a new link to it"), required=False)

    def clean(self) -> None:
        """A new colleague with a member's name must not get that member's account."""
        name, has_account = self.cleaned_data.get("name"), self.cleaned_data["has_account"]
        if name and has_account and not users_named(name):
            self.add_error("name", _("No account has that name."))
        elif name and not has_account and users_named(name):
            self.add_error("name", _("That account already exists. Choose another name, or tick the last box."))


class ProfileForm(EditForm, forms.Form):
    email = forms.EmailField(label=_("E-mail address"), required=False)
    wants_mail = forms.BooleanField(label=_("Send me news by e-mail"), label_suffix="", required=False)
    place = PlaceField(
        label=_("My place"), required=False, max_length=200, help_text=_("Distances are measured from here.")
    )
    zone = forms.ChoiceField(
        label=_("Time zone"),
        required=False,
        choices=lambda: [("", _("Same as the browser")), *((name, name) for name in sorted(available_timezones()))],
    )

    def clean_place(self) -> str:
        """It is kept as it was typed."""
        return str(self["place"].data or "").strip()
