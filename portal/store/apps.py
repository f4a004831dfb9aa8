from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class StoreConfig(AppConfig):
    name = "portal.store"
    # Tables and permissions are named by the label.
    label = "pages"
    verbose_name = _("Collection")
