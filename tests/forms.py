"""Forms as a browser would send them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin

import lxml.html
from django.db import connection


def forms_in(response):
    """The page's POST forms, with absolute paths."""
    page = lxml.html.fromstring(response.text)
    here = response.wsgi_request.get_full_path()
    for element in page.xpath("//form | //*[@formaction]"):
        name = "action" if element.tag == "form" else "formaction"
        element.set(name, urljoin(here, element.get(name, "")))
    return [form for form in page.forms if form.method == "POST"]


def values_of(form):
    """What it sends as it stands, by name."""
    values = {}
    for name, value in form.form_values():
        # A browser drops a text area's first line break, and sends the others as CR LF.
        values.setdefault(name, []).append(value.removeprefix("\n").replace("\r\n", "\n").replace("\n", "\r\n"))
    return values


class OpenForm:
    """The form with that field, on a page that stays open."""

    def __init__(self, client, page, field):
        self.client, self.field = client, field
        self.response = client.get(page, follow=True) if isinstance(page, str) else page
        self.form = next(form for form in forms_in(self.response) if field in form.inputs)
        self.values = values_of(self.form)

    def send(self, **changes):
        """None clears a checkbox."""
        data = {name: value for name, value in (self.values | changes).items() if value is not None}
        return self.client.post(self.form.get("action"), data, follow=True)


def at_once(*actions):
    """Runs each in a thread with a connection of its own, and returns their results."""
    start = threading.Barrier(len(actions))

    def run(action):
        try:
            connection.ensure_connection()
            start.wait()
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as threads:
        return list(threads.map(run, actions))
