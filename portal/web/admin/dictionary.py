"""The dictionary's admin."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from attrdict.contested_names import ContestedName, contested_names
from attrdict.editing import MergeError, check_merge, derivation_fault, known_as, save_edited
from attrdict.exchange import MAX_BYTES, DictionaryFileError, export_csv, import_csv
from attrdict.models import Attribute, Theme, lines
from extraction.values.kinds import Kind
from portal.web.admin.actions import GrowOptions, grow, rebuild, take_seeds
from portal.web.admin.merging import merge_selected
from portal.web.forms.editing import EditModelForm
from portal.web.forms.teaching import name_in_use
from portal.web.replies import download_headers

MAX_WARNINGS = 20
THEME = "theme__id__exact"
_COUNTING = {"theme", "kind", "is_deadline", "days_before", "counted_from"}


@contextmanager
def warning_of_taken_names(request: HttpRequest, theme: Theme) -> Iterator[None]:
    """Tells the curator of the labels that an edit takes from other attributes."""
    before = set(contested_names(theme))
    yield
    taken: dict[object, ContestedName] = {}
    for contested in contested_names(theme):
        if contested not in before:
            taken.setdefault((contested.name, frozenset([contested.holder, contested.rival])), contested)
    for contested in list(taken.values())[:MAX_WARNINGS]:
        messages.warning(request, str(contested))


class ImportForm(forms.Form):
    file = forms.FileField(label=_("CSV file"))


@admin.register(Theme)
class ThemeAdmin(admin.ModelAdmin):
    form = EditModelForm
    list_display = ["__str__", "name", "dictionary"]
    actions = [rebuild]

    @admin.display(description=_("dictionary"))
    def dictionary(self, theme: Theme) -> str:
        links = [
            (f"{reverse('admin:attrdict_attribute_changelist')}?{THEME}={theme.pk}", _("Attributes")),
            (reverse("admin:attrdict_theme_import", args=[theme.pk]), _("Import CSV")),
            (reverse("admin:attrdict_theme_export", args=[theme.pk]), _("Export CSV")),
        ]
        return format_html_join(" · ", '<a href="{}">{}</a>', links)

    def get_readonly_fields(self, request: HttpRequest, obj: Theme | None = None) -> list[str]:
        return ["name"] if obj else []

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        # Listing every page and field would take minutes in a large theme.
        note = _("%(theme)s, with its dictionary, pages and corrections")
        return [note % {"theme": theme} for theme in objs], {}, set(), []

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("<int:theme_id>/import/", view(self.import_view), name="attrdict_theme_import"),
            path("<int:theme_id>/export/", view(self.export_view), name="attrdict_theme_export"),
            *super().get_urls(),
        ]

    def export_view(self, request: HttpRequest, theme_id: int) -> HttpResponse:
        if not request.user.has_perm("attrdict.view_attribute"):
            raise PermissionDenied
        theme = get_object_or_404(Theme, pk=theme_id)
        return HttpResponse(export_csv(theme), headers=download_headers(f"{theme.name}-dictionary.csv"))

    def import_view(self, request: HttpRequest, theme_id: int) -> HttpResponse:
        if not request.user.has_perms(["attrdict.add_attribute", "attrdict.change_attribute"]):
            raise PermissionDenied
        theme = get_object_or_404(Theme, pk=theme_id)
        form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
        if form.is_valid():
            try:
                with warning_of_taken_names(request, theme):
                    count = import_csv(theme, form.cleaned_data["file"].read(MAX_BYTES + 1))
            except DictionaryFileError as error:
                form.add_error("file", str(error))
            else:
                self.message_user(request, _("Attributes added or changed: %(count)s.") % {"count": count})
                return redirect(f"{reverse('admin:attrdict_attribute_changelist')}?{THEME}={theme.pk}")
        title = _("Import a dictionary into %(theme)s") % {"theme": theme}
        return render(
            request,
            "admin/import_dictionary.html",
            {**self.admin_site.each_context(request), "form": form, "title": title, "theme": theme},
        )


class CheckedForm(EditModelForm):
    """Refuses a merge or a counted date that cannot be, and a change of kind that would have no effect."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk and "counted_from" in self.fields:
            dates = self.instance.theme.attributes.filter(kind=Kind.DATE).exclude(pk=self.instance.pk)
            self.fields["counted_from"].widget = forms.Select(choices=[("", "—"), *((a.key, a) for a in dates)])

    def clean(self) -> None:
        super().clean()
        edited = copy(self.instance)
        for name in {"merged_into", "kind", "enabled", "role", *_COUNTING} & self.cleaned_data.keys():
            setattr(edited, name, self.cleaned_data[name])
        if edited.theme_id and _COUNTING & {*self.changed_data} and (fault := derivation_fault(edited)):
            self.add_error("days_before" if "days_before" in self.fields else None, fault)
        if not edited.merged_into:
            return
        if "merged_into" in self.changed_data:
            try:
                check_merge(edited, edited.merged_into)
            except MergeError as error:
                self.add_error("merged_into", str(error))
        elif "kind" in self.changed_data and edited.kind != edited.merged_into.kind:
            message = _("It is merged into “%(title)s”, and has that attribute's kind.")
            self.add_error("kind", message % {"title": edited.merged_into})


class AttributeForm(CheckedForm):
    class Meta:
        widgets = {
            name: forms.Textarea({"rows": 6, "cols": 90})
            for name in ("names", "choices", "cues", "sentence_cues", "link_cues", "seeds")
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        targets = self.fields.get("merged_into")
        if isinstance(targets, forms.ModelChoiceField):
            others = Attribute.objects.filter(theme=self.instance.theme_id, merged_into=None)
            targets.queryset = others.exclude(pk=self.instance.pk)

    def clean(self) -> None:
        """A second attribute of one title is made only for someone who gives it a key."""
        super().clean()
        theme, title, key = map(self.cleaned_data.get, ("theme", "title", "key"))
        if theme and title and not key and (taken := known_as(theme, title)):
            self.add_error("title", name_in_use(taken))


class RowForm(CheckedForm):
    """A row's controls stand in a table with no labels, so each names its attribute for screen readers."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = f"{self.instance}: {field.label}"
        # A rebuild may have dropped the row's attribute since the list was opened. The other rows are still saved.
        self.empty_permitted = self.instance.pk is None

    def has_changed(self) -> bool:
        return self.instance.pk is not None and super().has_changed()


@admin.register(Attribute)
class AttributeAdmin(admin.ModelAdmin):
    form = AttributeForm
    change_list_template = "admin/attributes.html"
    list_display = [
        "shown_title",
        "known_names",
        "example_values",
        "kind",
        "enabled",
        "found_on",
        "importance",
        "by_size",
        "by_boldness",
    ]
    list_editable = ["kind", "enabled"]
    list_filter = ["kind", "enabled", "origin"]
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    list_select_related = ["merged_into"]
    search_fields = ["key", "title", "title_ja", "names"]
    actions = [merge_selected, "disable", "enable", rebuild, take_seeds, grow]
    action_form = GrowOptions
    fieldsets = [
        (
            None,
            {
                "fields": [
                    "theme",
                    "title",
                    "title_ja",
                    "key",
                    "kind",
                    "choices",
                    "names",
                    "contested",
                    "enabled",
                    "merged_into",
                ]
            },
        ),
        (_("A date before another"), {"fields": ["days_before", "counted_from"]}),
        (_("Growing values"), {"fields": ["seeds"], "classes": ["collapse"]}),
        (
            _("Cues"),
            {
                "fields": [
                    "role",
                    "is_deadline",
                    "in_summary",
                    "excused_by",
                    "description",
                    "precedence",
                    "cues",
                    "sentence_cues",
                    "link_cues",
                    "name_words",
                    "stage",
                    "longest_days",
                    "within_days",
                    "model",
                ],
                "classes": ["collapse"],
            },
        ),
    ]

    def get_changelist_form(self, request: HttpRequest, **kwargs: Any) -> Any:
        return super().get_changelist_form(request, form=RowForm, **kwargs)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """Shows one theme, named in the address, so that an action on all rows stays within it."""
        theme = _chosen_theme(request.GET)
        if theme and request.method == "GET" and request.GET.get(THEME) != str(theme.pk):
            query = request.GET.copy()
            query[THEME] = str(theme.pk)
            return redirect(f"{request.path}?{query.urlencode()}")
        if (
            request.POST.get("action") == "rebuild"
            and "_selected_action" not in request.POST
            and "_save" not in request.POST
        ):
            if not self.has_change_permission(request):
                raise PermissionDenied
            return rebuild(self, request, Theme.objects.filter(pk=theme.pk if theme else 0))
        response = super().changelist_view(request, {"theme": theme})
        listing = (getattr(response, "context_data", None) or {}).get("cl")
        if listing and listing.formset and listing.formset.is_bound:
            # Django pairs the forms that were sent with today's rows, whose order may have changed.
            listing.result_list = [form.instance for form in listing.formset]
        return response

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        theme = _chosen_theme(QueryDict(request.GET.get("_changelist_filters")))
        return {"theme": theme, **super().get_changeform_initial_data(request)}

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if attribute := context["original"]:
            context["theme"] = attribute.theme
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description=_("Attribute"), ordering="title")
    def shown_title(self, attribute: Attribute) -> str:
        return str(attribute)

    @admin.display(description=_("Pages with it"), ordering="page_count")
    def found_on(self, attribute: Attribute) -> int:
        return attribute.page_count

    @admin.display(description=_("Importance"), ordering="weight")
    def importance(self, attribute: Attribute) -> str:
        return f"{attribute.weight:.2f}"

    @admin.display(description=_("Large type"), ordering="size_weight")
    def by_size(self, attribute: Attribute) -> str:
        return f"{attribute.size_weight:.2f}"

    @admin.display(description=_("Bold type"), ordering="bold_weight")
    def by_boldness(self, attribute: Attribute) -> str:
        return f"{attribute.bold_weight:.2f}"

    @admin.display(description=_("Labels in pages"))
    def known_names(self, attribute: Attribute) -> str:
        if attribute.merged_into:
            return format_html("→ {}", attribute.merged_into)
        return Truncator(" · ".join(lines(attribute.names))).chars(70)

    @admin.display(description=_("example values"))
    def example_values(self, attribute: Attribute) -> str:
        return format_html_join(
            "", "<div>{}</div>", ([Truncator(example).chars(40)] for example in attribute.examples[:2])
        )

    def get_readonly_fields(self, request: HttpRequest, obj: Attribute | None = None) -> list[str]:
        return ["theme", "key", "contested"] if obj else ["contested"]

    @admin.display(description=_("contested names"))
    def contested(self, attribute: Attribute) -> str:
        claims = contested_names(attribute.theme) if attribute.pk else []
        own = (
            contested
            for contested in claims
            if contested.holder == attribute or (contested.rival == attribute and not contested.is_shared)
        )
        return format_html_join("", "<div>{}</div>", ([contested] for contested in own)) or "—"

    def has_delete_permission(self, request: HttpRequest, obj: Attribute | None = None) -> bool:
        """A deleted attribute would be learned again, and corrections hang on its key. Disable it."""
        return False

    def save_model(self, request: HttpRequest, obj: Attribute, form: Any, change: bool) -> None:
        with warning_of_taken_names(request, obj.theme):
            save_edited(obj)

    @admin.action(description=_("Disable the selected attributes"), permissions=["change"])
    def disable(self, request: HttpRequest, selected: QuerySet[Attribute]) -> None:
        _set_enabled(request, selected, False)

    @admin.action(description=_("Enable the selected attributes"), permissions=["change"])
    def enable(self, request: HttpRequest, selected: QuerySet[Attribute]) -> None:
        _set_enabled(request, selected, True)


def _chosen_theme(query: QueryDict) -> Theme | None:
    """Returns the theme that the address asks for, or else the first."""
    return min(Theme.objects.all(), key=lambda theme: str(theme.pk) != query.get(THEME), default=None)


def _set_enabled(request: HttpRequest, selected: QuerySet[Attribute], enabled: bool) -> None:
    for theme in Theme.objects.filter(attributes__in=selected).distinct():
        attributes = list(selected.filter(theme=theme))
        for attribute in attributes:
            attribute.enabled = enabled
        with warning_of_taken_names(request, theme):
            save_edited(*attributes)
        sentence = _("Enabled: %(titles)s.") if enabled else _("Disabled: %(titles)s.")
        messages.success(request, sentence % {"titles": Truncator(", ".join(map(str, attributes))).chars(200)})
