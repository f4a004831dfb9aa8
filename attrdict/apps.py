from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AttrdictConfig(AppConfig):
    name = "attrdict"
    verbose_name = _("Dictionary")
