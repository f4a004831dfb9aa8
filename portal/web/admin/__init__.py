"""Django's admin, where the dictionary is edited. Importing a module registers its models."""

from portal.web.admin import dictionary, grown_values, site, users

__all__ = ["dictionary", "grown_values", "site", "users"]
