"""Forms that stand on a page of another view."""

from django import template

from portal.web.forms.curating import DetailsForm

register = template.Library()
register.simple_tag(lambda record: DetailsForm(record), name="details_form")
