from argparse import ArgumentParser, Namespace

from django.contrib.auth.models import User

from portal.accounts.users import curators, new_link_path, owner, users_named
from portal.commands.base import PortalCommand
from portal.commands.console import emit, say
from portal.commands.listening import portal_address


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", help="the account's name (default: the owner's)")
        parser.add_argument("--curator", action="store_true", help="let them edit the dictionary and the records")

    def run(self, options: Namespace) -> int:
        user = owner()
        if options.name:
            name = User._meta.get_field("username").clean(User.normalize_username(options.name), None)
            user, *others = users_named(name) or [User.objects.create_user(name)]
            if others:
                say(f"myportal invite: that may be {' or '.join(map(str, [user, *others]))}. Give the exact name.")
                return 1
        if not user.is_active:
            say(f"myportal invite: the account {user} is disabled. The owner can make it active under Account → Admin.")
            return 1
        if options.curator:
            user.groups.add(curators())
            User.objects.filter(pk=user.pk).update(is_staff=True)
        emit({"user": user.username, "link": portal_address() + new_link_path(user)})
        return 0
