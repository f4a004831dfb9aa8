from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "portal.accounts"
    # Tables and permissions are named by the label.
    label = "lab"

    def ready(self) -> None:
        from portal.alerts import notices
        from portal.store.signals import correction_overtaken, theme_updated

        theme_updated.connect(notices.tell_watchers)
        correction_overtaken.connect(notices.tell_corrector)
