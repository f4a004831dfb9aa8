from django import forms

from portal.core.text import one_line


class PlanForm(forms.Form):
    title = forms.CharField(max_length=200)
    abstract = forms.CharField(required=False)
    is_shared = forms.BooleanField(required=False)

    def clean_title(self) -> str:
        return one_line(self.cleaned_data["title"])


class AddStepForm(forms.Form):
    record = forms.IntegerField(min_value=1, max_value=2**62)
    due = forms.DateField(required=False, input_formats=["%Y-%m-%d"])
