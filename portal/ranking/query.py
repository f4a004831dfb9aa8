"""Parses a view's parameters, from a request or a saved view. The filters on offer follow the attributes' kinds."""

import re
import unicodedata
from datetime import date, timedelta
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from extraction.labels.dictionary import Dictionary
from extraction.values.dates import read_date
from extraction.values.kinds import Kind
from extraction.values.places import Place, read_typed_place
from portal.accounts.abstracts import abstract_at
from portal.core import clock
from portal.ranking.regions import country_named, region_named

MAX_ABSTRACT = 3000
DEFAULT_KM = 500
DEADLINE = "deadline"
"""After `from.` and `to.`: the next deadline, whichever attribute holds it."""


class DayField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        if not (found := read_date(text[:100], near=clock.today() + clock.HALF_A_YEAR_AHEAD)):
            raise forms.ValidationError(_("“%(text)s” is not a date. Write it as 2027-03-01.") % {"text": text[:40]})
        return found.start


def place_named(text: str) -> Place | None:
    """The point that a region, a town or "latitude, longitude" stands for."""
    if region := region_named(text):
        return region[0]
    point = re.fullmatch(r"(-?\d{1,2}(?:\.\d+)?)[, ]+(-?\d{1,3}(?:\.\d+)?)", text)
    point = point if point and abs(float(point[1])) <= 90 and abs(float(point[2])) <= 180 else None
    place = Place(text, None, float(point[1]), float(point[2]), online=False) if point else read_typed_place(text)
    return place if place and place.has_point else None


class PlaceField(forms.CharField):
    def clean(self, value: Any) -> Any:
        if not (text := super().clean(value)):
            return None
        if not (place := place_named(text)):
            message = _(
                "“%(text)s” is not a town that we know, or is several. Add its country, or give latitude and longitude."
            )
            raise forms.ValidationError(message % {"text": text[:60]})
        return place


class NumberField(forms.FloatField):
    """Takes "1,500" and "500 km"."""

    default_error_messages = {"invalid": _("Write a number, such as 500.")}

    def to_python(self, value: Any) -> Any:
        text = unicodedata.normalize("NFKC", value or "").strip()
        return super().to_python(re.sub(r"(?i),(?=\d{3}(?!\d))|(?<=\d) ?(?:km|キロ(?:メートル)?)(?:以内)?$", "", text))


class Query(forms.Form):
    q = forms.CharField(label=_("Words"), max_length=200)
    like = forms.CharField(label=_("Abstract"), max_length=MAX_ABSTRACT)
    paper = forms.CharField(max_length=40)
    state = forms.ChoiceField(choices=[("open", ""), ("estimated", ""), ("all", "")])
    near = PlaceField(label=_("Near"), max_length=200)
    km = NumberField(label=_("Within km"), min_value=0)
    online = forms.BooleanField()
    country = forms.CharField(max_length=2)
    rank = forms.CharField(max_length=60)
    tag = forms.CharField(max_length=60)
    starred = forms.BooleanField()
    estimates = forms.ChoiceField(choices=[("yes", ""), ("no", "")])
    blanks = forms.ChoiceField(choices=[("only", "")])
    order = forms.ChoiceField(choices=[(name, "") for name in ("closeness", "for-you", "newest")])
    sort = forms.CharField(max_length=80)
    round = forms.CharField(max_length=140)
    page = forms.IntegerField(min_value=1)
    rows = forms.ChoiceField(choices=[("all", "")])
    show = forms.ChoiceField(choices=[(name, "") for name in ("table", "timeline", "map")])
    columns = forms.CharField(max_length=2000)
    due = forms.IntegerField(label=_("Due within"), min_value=0, max_value=3660)
    format = forms.ChoiceField(choices=[(name, "") for name in ("html", "json", "csv", "ics", "atom")])

    def __init__(self, parameters: QueryDict, dictionary: Dictionary, user: User | None) -> None:
        data, aliases = parameters.dict(), dictionary.aliases
        super().__init__(data)
        self._user = user
        if not data.get("country") and (country := country_named(parameters.get("near", ""))):
            data |= {"near": "", "km": "", "country": country}
        self.by_attribute: dict[str, list[str]] = {}
        self.deadline_bounds: list[str] = []
        # Where a theme has a date of its own under that key, the key means that date.
        namesake = dictionary.by_key.get(aliases.get(DEADLINE, DEADLINE))
        self.offers_due = bool(dictionary.deadline_keys)
        self.offers_deadline = self.offers_due and not (namesake and namesake.kind == Kind.DATE)
        """Whether the key `DEADLINE` is free to name the next deadline, in bounds and columns. `due` needs no key."""
        self._aliases, self._unknown = aliases, []
        for name in [name for name in data if "." in name and data[name]]:
            bound, _dot, key = name.partition(".")
            entry = dictionary.by_key.get(aliases.get(key, key))
            field = entry and _field_for(bound, entry.kind)
            if entry and field:
                data[f"{bound}.{entry.key}"] = data.pop(name)
                self.fields[f"{bound}.{entry.key}"] = field
                self.by_attribute.setdefault(entry.key, []).append(bound)
            elif key == DEADLINE and bound in ("from", "to") and self.offers_deadline:
                self.fields[name] = DayField()
                self.deadline_bounds.append(bound)
            else:
                self._unknown.append(name)
        if data.get("due") and not self.offers_due:
            self._unknown.append("due")
        for field in self.fields.values():
            field.required = False

    def clean_sort(self) -> str:
        return self._aliases.get(self.cleaned_data["sort"], self.cleaned_data["sort"])

    def clean_paper(self) -> str:
        """The key of an abstract that is kept on the server stands for `like`."""
        if key := self.cleaned_data["paper"]:
            self.cleaned_data["like"] = abstract_at(self._user, key)
            if not self.cleaned_data["like"]:
                raise forms.ValidationError(
                    _("This abstract is someone else's, or is no longer kept. Use “Find venues for my paper” again.")
                )
        return key

    def clean(self) -> None:
        # Ignoring a filter would show rows that do not answer the question.
        for name in self._unknown:
            self.add_error(None, _("“%(text)s” is not a filter of this theme.") % {"text": name[:100]})
        for name in (name for name in self.fields if name.startswith("from.")):
            first, last = self.window(name.removeprefix("from."))
            if first and last and first > last:
                message = _("“%(first)s” is later than “%(last)s”, so no day lies between them.")
                self.add_error(None, message % {"first": first, "last": last})
        if self.cleaned_data.get("km") is not None and not self.data.get("near"):
            self.add_error("km", _("Say which place the distance is from."))

    def get(self, name: str) -> Any:
        return self.cleaned_data.get(name)

    @property
    def radius(self) -> float:
        region = region_named(self.data.get("near", ""))
        return next(km for km in (self.get("km"), region and region[1], DEFAULT_KM) if km is not None)

    def window(self, key: str) -> tuple[date | None, date | None]:
        """The first and last day that are asked of a date."""
        return self.get(f"from.{key}"), self.get(f"to.{key}")

    def next_deadline_window(self) -> tuple[date | None, date | None]:
        """The same of the next deadline. `due` counts from today, so a saved view moves on."""
        first, last = self.window(DEADLINE) if self.deadline_bounds else (None, None)
        if self.get("due") is not None:
            last = min(last or date.max, clock.today() + timedelta(days=self.get("due")))
        return first, last

    def problems(self) -> list[str]:
        return [
            f"{self.fields[name].label or name}: {message}"
            if name not in ("__all__", "paper") and "“" not in message
            else str(message)
            for name, messages in self.errors.items()
            for message in map(str, messages)
        ]


def _field_for(bound: str, kind: Kind) -> forms.Field | None:
    if bound in ("from", "to") and kind == Kind.DATE:
        return DayField()
    if bound in ("min", "max") and kind == Kind.QUANTITY:
        return NumberField()
    return forms.CharField(max_length=200) if bound == "is" or (bound == "unit" and kind == Kind.QUANTITY) else None
