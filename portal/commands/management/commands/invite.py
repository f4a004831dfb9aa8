from argparse import ArgumentParser, Namespace

from portal.accounts.users import InvitationError, invite, owner
from portal.commands.base import PortalCommand
from portal.commands.console import emit, say
from portal.commands.listening import portal_address


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", help="the account's name (default: the owner's)")
        parser.add_argument("--curator", action="store_true", help="let them edit the dictionary and the records")

    def run(self, options: Namespace) -> int:
        own_name = owner().username
        try:
            invitation = invite(options.name or own_name, as_curator=options.curator)
        except InvitationError as error:
            say(f"myportal invite: {error}")
            return 1
        emit({"user": invitation.user.username, "link": portal_address() + invitation.path})
        return 0
