from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "portal.accounts"
    # Tables and permissions are named by the label.
    label = "lab"
