from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class TeachConfig(AppConfig):
    name = "portal.teach"
    verbose_name = _("Growing values")
