from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class PagesConfig(AppConfig):
    name = "portal.pages"
    verbose_name = _("Collection")

    def ready(self) -> None:
        from attrdict.signals import dictionary_edited
        from portal.pages.knowledge import publish_dictionary

        dictionary_edited.connect(publish_dictionary)
