from argparse import ArgumentParser, Namespace

from django.contrib.auth.models import User

from portal.accounts.users import curators, new_link_path, owner
from portal.commands.base import PortalCommand
from portal.commands.console import emit
from portal.commands.listening import portal_address


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", help="the account's name (default: the owner's)")
        parser.add_argument("--curator", action="store_true", help="let them edit the dictionary and the records")

    def run(self, options: Namespace) -> int:
        user = owner()
        if options.name:
            User._meta.get_field("username").clean(options.name, None)
            user = User.objects.filter(username=options.name).first() or User.objects.create_user(options.name)
        if options.curator:
            user.groups.add(curators())
            User.objects.filter(pk=user.pk).update(is_staff=True)
        emit({"user": user.username, "link": portal_address() + new_link_path(user)})
        return 0
