"""The dictionary's admin."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html, format_html_join
from django.utils.http import content_disposition_header
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from attrdict.editing import merge, save_edited
from attrdict.exchange import MAX_BYTES, DictionaryFileError, export_csv, import_csv
from attrdict.models import Attribute, Theme, lines
from portal.web.admin.actions import GrowOptions, grow, rebuild, take_seeds


class ImportForm(forms.Form):
    file = forms.FileField(label=_("CSV file"))


@admin.register(Theme)
class ThemeAdmin(admin.ModelAdmin):
    list_display = ["__str__", "name", "dictionary"]
    actions = [rebuild]

    class Media:
        css = {"all": ["dictionary.css"]}

    @admin.display(description=_("dictionary"))
    def dictionary(self, theme: Theme) -> str:
        links = [
            (f"{reverse('admin:attrdict_attribute_changelist')}?theme__id__exact={theme.pk}", _("Attributes")),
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
        headers = {"Content-Disposition": content_disposition_header(True, f"{theme.name}-dictionary.csv")}
        return HttpResponse(export_csv(theme), content_type="text/csv; charset=utf-8", headers=headers)

    def import_view(self, request: HttpRequest, theme_id: int) -> HttpResponse:
        if not request.user.has_perms(["attrdict.add_attribute", "attrdict.change_attribute"]):
            raise PermissionDenied
        theme = get_object_or_404(Theme, pk=theme_id)
        form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
        if form.is_valid():
            try:
                count = import_csv(theme, form.cleaned_data["file"].read(MAX_BYTES + 1))
            except DictionaryFileError as error:
                form.add_error("file", str(error))
            else:
                self.message_user(request, _("Attributes added or changed: %(count)s.") % {"count": count})
                return redirect(f"{reverse('admin:attrdict_attribute_changelist')}?theme__id__exact={theme.pk}")
        title = _("Import a dictionary into %(theme)s") % {"theme": theme}
        return render(
            request,
            "admin/import_dictionary.html",
            {**self.admin_site.each_context(request), "form": form, "title": title},
        )


class AttributeForm(forms.ModelForm):
    class Meta:
        widgets = {
            name: forms.Textarea({"rows": 6, "cols": 90})
            for name in ("names", "cues", "sentence_cues", "link_cues", "seeds")
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        targets = self.fields.get("merged_into")
        if isinstance(targets, forms.ModelChoiceField):
            others = Attribute.objects.filter(theme=self.instance.theme_id, merged_into=None)
            targets.queryset = others.exclude(pk=self.instance.pk)


class RowForm(forms.ModelForm):
    """A row's controls stand in a table with no labels, so each names its attribute for screen readers."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = f"{self.instance}: {field.label}"


@admin.register(Attribute)
class AttributeAdmin(admin.ModelAdmin):
    form = AttributeForm
    list_display = [
        "title",
        "known_names",
        "kind",
        "enabled",
        "weight",
        "size_weight",
        "bold_weight",
        "page_count",
        "example_values",
        "origin",
    ]
    list_editable = ["kind", "enabled"]
    list_filter = ["theme", "kind", "enabled", "origin"]
    list_select_related = ["merged_into"]
    search_fields = ["key", "title", "title_ja", "names"]
    actions = ["merge_selected", "disable", "enable", rebuild, take_seeds, grow]
    action_form = GrowOptions
    fieldsets = [
        (None, {"fields": ["theme", "title", "title_ja", "key", "kind", "names", "enabled", "merged_into"]}),
        (_("Growing values"), {"fields": ["seeds"]}),
        (
            _("Cues"),
            {
                "fields": ["role", "is_deadline", "precedence", "cues", "sentence_cues", "link_cues"],
                "classes": ["collapse"],
            },
        ),
    ]

    class Media:
        css = {"all": ["dictionary.css"]}

    def get_changelist_form(self, request: HttpRequest, **kwargs: Any) -> Any:
        return super().get_changelist_form(request, form=RowForm, **kwargs)

    @admin.display(description=_("names"))
    def known_names(self, attribute: Attribute) -> str:
        if attribute.merged_into:
            return format_html("→ {}", attribute.merged_into)
        return Truncator(" · ".join(lines(attribute.names))).chars(90)

    @admin.display(description=_("example values"))
    def example_values(self, attribute: Attribute) -> str:
        return format_html_join("", "<div>{}</div>", ([Truncator(example).chars(40)] for example in attribute.examples))

    def get_readonly_fields(self, request: HttpRequest, obj: Attribute | None = None) -> list[str]:
        return ["theme", "key"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Attribute | None = None) -> bool:
        """A deleted attribute would be learned again, and corrections hang on its key. Disable it."""
        return False

    def save_model(self, request: HttpRequest, obj: Attribute, form: Any, change: bool) -> None:
        save_edited(obj)

    @admin.action(description=_("Merge the selected attributes into one"), permissions=["change"])
    def merge_selected(self, request: HttpRequest, selected: QuerySet[Attribute]) -> None:
        target, *others = sorted(
            selected, key=lambda attribute: (attribute.origin == Attribute.Origin.LEARNED, -attribute.weight)
        )
        if not others or any(other.theme_id != target.theme_id for other in others):
            self.message_user(request, _("Select two or more attributes of one theme."), messages.ERROR)
            return
        merge(target, others)
        self.message_user(request, _("Merged into “%(title)s”.") % {"title": target})

    @admin.action(description=_("Disable the selected attributes"), permissions=["change"])
    def disable(self, request: HttpRequest, selected: QuerySet[Attribute]) -> None:
        _set_enabled(list(selected), False)

    @admin.action(description=_("Enable the selected attributes"), permissions=["change"])
    def enable(self, request: HttpRequest, selected: QuerySet[Attribute]) -> None:
        _set_enabled(list(selected), True)


def _set_enabled(attributes: list[Attribute], enabled: bool) -> None:
    for attribute in attributes:
        attribute.enabled = enabled
    save_edited(*attributes)
