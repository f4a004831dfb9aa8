from django.apps import AppConfig


class LabConfig(AppConfig):
    name = "portal.lab"

    def ready(self) -> None:
        from portal.lab import watching
        from portal.pages.signals import correction_overtaken, theme_updated

        theme_updated.connect(watching.tell_watchers)
        correction_overtaken.connect(watching.tell_corrector)
