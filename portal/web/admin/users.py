"""Accounts in the admin, with plain controls: Django's two-pane pickers and clocks need its own stylesheets."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import Group, User
from django.db import models
from django.http import HttpRequest

from portal.web.forms.editing import EditForm, EditModelForm

admin.site.unregister([User, Group])


class UserForm(EditForm, auth_forms.UserChangeForm):
    pass


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):
    form = UserForm
    filter_horizontal = ()
    formfield_overrides = {models.ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}
    readonly_fields = ["last_login", "date_joined"]
    show_facets = admin.ShowFacets.NEVER

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Counts a member's stars, visits, views, plans and notices, and names none: they are private."""
        _names, counts, permissions, protected = super().get_deleted_objects(objs, request)
        return [str(user) for user in objs], counts, permissions, protected


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin):
    form = EditModelForm
    filter_horizontal = ()
    formfield_overrides = UserAdmin.formfield_overrides
