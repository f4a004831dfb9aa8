from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class StoreConfig(AppConfig):
    name = "portal.store"
    # Tables and permissions are named by the label.
    label = "pages"
    verbose_name = _("Collection")

    def ready(self) -> None:
        from attrdict.signals import dictionary_edited
        from portal.store.rules import publish_dictionary

        dictionary_edited.connect(publish_dictionary)
