"""A loopback web site, and small pages to put on it."""

import threading
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from attrdict.exchange import _names, _rows
from attrdict.themes import STARTERS, weights_file
from extraction.fields.findings import read_findings
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.reading import Reading
from extraction.labels.scorer import load_scorers
from extraction.page.layout import lay_out
from extraction.page.markup import Markup
from extraction.values.kinds import Kind


class Site:
    def __init__(self, tls=None, address="127.0.0.1", seconds_to_stop=0.01):
        self.pages, self.requests, self._seconds_to_stop = {}, [], seconds_to_stop
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append((self.path, self.headers))
                page = site.pages.get(self.path) or site.pages.get(self.path.partition("?")[0]) or (404, {}, b"")
                with suppress(OSError):
                    if callable(page):
                        page = page(self)
                    if page:
                        self.answer(*page)

            do_POST = do_GET

            def answer(self, status, headers, body):
                body = body.encode() if isinstance(body, str) else body
                self.send_response(status)
                for name, value in ({"Content-Type": "text/html", "Content-Length": len(body)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((address, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{address}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[self._seconds_to_stop], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def serve(self, path, body="", status=200, **headers):
        """`body` may be a function of the request."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = body if callable(body) else (status, named, body)
        return self.url + path

    @property
    def paths(self):
        return [path for path, _ in self.requests]


def call_page(
    name="MapConf 2027", due="5 March 2027", place="Kobe, Japan", topics=("Maps", "Routes", "Atlases"), **more
):
    rows = {
        "Paper deadline": due,
        "Notification": more.get("notice"),
        "Conference dates": more.get("held", "14-16 October 2027"),
    }
    rows = {"Abstract deadline": more.get("abstract")} | rows
    dates = "".join(f"<tr><td>{label}<td>{value}" for label, value in rows.items() if value)
    items = "".join(f"<li>{topic}" for topic in topics)
    venue = f"<p><b>Venue:</b> {place}</p>" if place else ""
    return (
        f"<!doctype html><meta charset=utf-8><title>{name}</title><h1>{name}</h1>{venue}"
        f"<h2>Important Dates</h2><table>{dates}</table><h2>Topics</h2><ul>{items}</ul>{more.get('extra', '')}"
    )


def meeting_page(number, month, extra=""):
    name = f"第{number}回 地図研究会"
    return (
        f"<meta charset=utf-8><title>{name}</title><h1>{name}</h1><p>開催日：2027年{month + 1}月20日"
        f"<p>会場：金沢市<p>原稿締切：2027年{month}月8日{extra}"
    )


def teapot_page(number):
    """Of six, half call the same fact by another label."""
    name = ("Heron", "Iris", "Juniper", "Kestrel", "Lotus", "Moth")[number]
    maker = ("Aoki", "Brandt", "Costa", "Dahl", "Eze", "Fuji")[number]
    rows = {
        "Glaze": ("Matte", "Glossy", "Matte", "Glossy", "Matte", "Satin")[number],
        "Maker" if number < 3 else "Sold by": maker,
    }
    table = "".join(f"<tr><th>{label}<td>{value}" for label, value in rows.items())
    return f"<meta charset=utf-8><title>{name}</title><h1>{name}</h1><table>{table}</table>"


def home_page(*links, name="MapConf 2027", extra=""):
    anchors = "".join(f"<p><a href='{href}'>{text}</a>" for href, text in links)
    return f"<meta charset=utf-8><title>{name}</title><h1>{name}</h1>{anchors}{extra}"


def document_of(html, sheets=None):
    return lay_out(Markup(html if isinstance(html, bytes) else html.encode(), url="https://site.example/a/"), sheets)


def reading_of(html):
    return Reading(document_of(html))


@cache
def starter(name="cfp"):
    def entry(row):
        cues = {name: tuple(row[name].splitlines()) for name in ("cues", "sentence_cues", "link_cues")}
        cues["choices"] = tuple(row.get("choices", "").splitlines())
        return Entry(
            row["key"],
            Kind(row["kind"]),
            Role(row["role"]),
            _names(row["names"]),
            enabled=row["enabled"] == "yes",
            is_deadline=row["is_deadline"] == "yes",
            name_words=_names(row.get("name_words", "")),
            excused_by=row.get("excused_by", ""),
            model=row.get("model", ""),
            **{name: int(row[name]) for name in ("stage", "longest_days", "within_days") if row.get(name)},
            **cues,
        )

    entries = [entry(row) for _, row in _rows((STARTERS / f"{name}.csv").read_bytes())]
    return Dictionary(entries, load_scorers(weights_file([name])))


def fields_in(body, attribute, title="MapConf 2027", dictionary=None):
    fields = find_fields(reading_of(f"<title>{title}</title><h1>{title}</h1>{body}"), dictionary or starter())
    return [field for field in fields if field.attribute == attribute]


def days_in(body, attribute="paper_deadline", **options):
    return [field.value.last_day.isoformat() for field in fields_in(body, attribute, **options) if field.value]


def stored_days(record, attribute="paper_deadline"):
    return [field.value.start.isoformat() for field in record.fields.filter(attribute=attribute) if field.value]


def problem_of(job):
    return " ".join(str(task.problem) for task in job.tasks.filter(state="failed"))


def find_fields(reading, dictionary, **options):
    return read_findings(reading, dictionary, **options).fields
