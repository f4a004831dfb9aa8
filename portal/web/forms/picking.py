import json

from django import forms

from portal.collect.lists.picked_lists import Clicks
from portal.core.codes import Problem

MAX_COLUMNS, MAX_CLICKS = 20, 50


class PickForm(forms.Form):
    snapshot = forms.IntegerField()
    picks = forms.CharField()
    keep_checking = forms.BooleanField(required=False)

    def clean_picks(self) -> list[Clicks]:
        try:
            columns = json.loads(self.cleaned_data["picks"])
            picks = [(list(map(int, column["wanted"])), list(map(int, column["unwanted"]))) for column in columns]
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            picks = []
        if not 0 < len(picks) <= MAX_COLUMNS or any(sum(map(len, clicks)) > MAX_CLICKS for clicks in picks):
            raise forms.ValidationError(Problem.BAD_PICK.value)
        return picks
