import logging
import os
import signal
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.wsgi import get_wsgi_application
from waitress import create_server

from portal.accounts.users import curators, new_link_path, owner
from portal.collect.sample import prepare_themes
from portal.collect.upkeep.geocoding import make_geocoder
from portal.commands.base import PortalCommand
from portal.commands.console import say
from portal.commands.listening import listen, portal_address, remember
from portal.core.addresses import is_loopback
from portal.core.environment import DEFAULT_PORT
from portal.core.processes import browser_environment
from portal.jobs import background

MAX_REQUEST_BYTES = 100_000_000


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="any other than loopback needs MYPORTAL_URL")
        parser.add_argument("--port", type=int, help=f"default: {DEFAULT_PORT}, or a free port that is then kept")
        parser.add_argument("--no-browser", action="store_true")
        parser.add_argument("--no-worker", action="store_true", help="leave background work to `myportal worker`")

    def run(self, options: Namespace) -> int:
        if not is_loopback(options.host) and not settings.PORTAL_URL:
            raise ImproperlyConfigured(
                f"To serve on {options.host}, set MYPORTAL_URL to the address that others will use."
            )
        if settings.GEOCODER:
            make_geocoder()
        listener = listen(options.host, options.port)
        curators()
        prepare_themes()
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=8,
            ident="My Portal Viewer",
            url_scheme=settings.PORTAL_URL.partition(":")[0] or "http",
            max_request_body_size=MAX_REQUEST_BYTES,
            # Django must see these, to refuse a proxy that nobody set up.
            clear_untrusted_proxy_headers=False,
        )
        logging.getLogger("portal").setLevel(logging.INFO)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        remember(options.host, listener.getsockname()[1])
        with nullcontext() if options.no_worker else background.working():
            _greet(options)
            server.run()
        return 0


def _greet(options: Namespace) -> None:
    address = portal_address()
    say(f"My Portal Viewer is at {address}/ and keeps its data in {settings.DATA_FOLDER}. Stop it with Ctrl-C.")
    if settings.TAKEN_PORT:
        say(
            f"The usual port, {settings.TAKEN_PORT}, is taken, so subscribed calendars will not update. "
            "Free it and start again, or choose a lasting port with --port and subscribe again."
        )
    user = owner()
    # A lab's log must not hold a way in once the owner has a password.
    if settings.PORTAL_URL and user.has_usable_password():
        return
    link = address + new_link_path(user)
    say(f"Sign in with this link, which works once: {link}")
    has_screen = (
        sys.platform != "linux"
        or os.environ.get("DISPLAY")
        or os.environ.get("WAYLAND_DISPLAY")
        or os.environ.get("BROWSER")
    )
    if has_screen and not options.no_browser:
        opener = [sys.executable, "-m", "webbrowser", link]
        subprocess.Popen(opener, env=browser_environment(), stdout=subprocess.DEVNULL)
