"""A member keeps collecting and correcting while the portal's processes and database are knocked over."""

import csv
import json
import random
import re
import threading
import time
from contextlib import suppress
from datetime import date
from http.client import HTTPException
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener

from tests.catalogues import ccf_series, yaml_of
from tests.processes import free_port, wait_for
from tests.support import call_page

AUDIT = """from django.db.models import Count
from portal.meaning.embedding import outdated
from portal.meaning.language_model import is_turned_off
print(json.dumps({
    "sources": list(Record.objects.values_list("source", flat=True)),
    "failed": list(Task.objects.filter(state="failed").values_list("source", flat=True)),
    "without_fields": Record.objects.exclude(fields__attribute="paper_deadline").count(),
    "stored_twice": Page.objects.annotate(n=Count("snapshots")).exclude(n=1).count(),
    "not_embedded": 0 if is_turned_off() else outdated(Theme.objects.get(pk=1)).count(),
    "corrections": list(Correction.objects.values_list("text", flat=True)),
    "dictionary": str([entry["names"] for entry in ThemeRules.objects.get(theme=1).entries]),
}))"""
DICTIONARY = "/admin/attrdict/theme/1/"
EDITION_SIZE = 40


class Ordeal:
    def __init__(self, portal, site, workers=0):
        self.portal, self.site, self.port = portal, site, free_port()
        self.chance, self.accepted, self.corrected = random.Random(0), [], []
        self.editions, self.dictionaries_seen, self.last_refusal = 0, [], ""
        self._cookies = CookieJar()
        self._browser = build_opener(HTTPCookieProcessor(self._cookies))
        self._options = ["--no-worker"] if workers else []
        self.server = self._serve()
        self.workers = [portal.start("worker") for _ in range(workers)]
        self._browser.open(portal.link).read()

    def _serve(self):
        return self.portal.serve("--port", self.port, *self._options)

    def get(self, path):
        with self._browser.open(self.portal.url + path, timeout=60) as response:
            return response.read().decode()

    def post(self, path, file=None, **data):
        """Whether the portal accepted it."""
        headers = {"X-CSRFToken": next(cookie.value for cookie in self._cookies if "csrf" in cookie.name)}
        body = urlencode(data)
        if file:
            headers["Content-Type"] = "multipart/form-data; boundary=edge"
            body = f'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n{file}\r\n--edge--'
        request = Request(self.portal.url + path, body.encode(), headers)
        with suppress(OSError, HTTPException):
            try:
                with self._browser.open(request, timeout=60) as response:
                    return response.status == 200
            except HTTPError as refusal:
                self.last_refusal = refusal.read().decode()
        return False

    def replace_dictionary(self):
        """Each edition renames the same attributes, so a reader who sees two editions at once sees half of one."""
        self.editions += 1
        rows = (f"probe_{n},probe {n} edition{self.editions}" for n in range(EDITION_SIZE))
        self.post(f"{DICTIONARY}import/", file="\n".join(["key,names", *rows]))

    def read_dictionary(self):
        with suppress(OSError, HTTPException):
            rows = csv.DictReader(self.get(f"{DICTIONARY}export/").splitlines(keepends=True))
            self.dictionaries_seen.append(str([row["names"] for row in rows]))

    def add_work(self, pages=6):
        first = len(self.site.pages)
        urls = [self.site.serve(f"/{n}/", call_page(f"Conf{n} 2027")) for n in range(first, first + pages)]
        if self.post("/add/", urls="\n".join(urls), theme="cfp"):
            self.accepted += urls
        if self.post("/records/1/correct/", attribute="topics", text=f"Correction {first}"):
            self.corrected.append(f"Correction {first}")

    def add_other_work(self):
        """A catalogue to import, and a check of a page whose footer has changed."""
        title, year = f"Series{len(self.site.pages)}", date.today().year + 1
        link = self.site.serve(f"/{title}/{year}/", call_page(f"{title} {year}", f"5 March {year}", held=None))
        series = yaml_of(ccf_series(title, {year: date(year, 3, 5)}, site=link.rsplit("/", 3)[0]))
        if self.post("/add/", urls=self.site.serve(f"/{title}.yml", series, Content_Type="text/yaml"), theme="cfp"):
            self.accepted.append(link)
        for number in range(6):
            self.site.serve(f"/{number}/", call_page(f"Conf{number} 2027", extra=f"<footer>{title}</footer>"))
        self.post(f"/records/{self.chance.randint(1, 6)}/check/")

    def kill_one(self):
        killed = threading.Event()

        def repeat(action):
            while not killed.wait(0.1):
                action()

        others = [
            threading.Thread(target=repeat, args=[each]) for each in (self.replace_dictionary, self.read_dictionary)
        ]
        for other in others:
            other.start()
        time.sleep(self.chance.random() * 1.5)
        victim = self.chance.choice([self.server, *self.workers])
        victim.kill()
        victim.wait()
        killed.set()
        for other in others:
            other.join()
        if victim is self.server:
            self.server = self._serve()
        else:
            self.workers[self.workers.index(victim)] = self.portal.start("worker")

    def wait_for_jobs(self):
        def is_idle():
            with suppress(OSError):
                return json.loads(self.get("/health/"))["open_jobs"] == 0

        wait_for(is_idle, seconds=600)

    def audit(self):
        self.wait_for_jobs()
        stored = self.portal.python(AUDIT)
        seen = (re.findall(r"probe \d+ (edition\d+)", text) for text in (*self.dictionaries_seen, stored["dictionary"]))
        editions = list(filter(None, seen))
        return {
            "accepted": len(self.accepted),
            "failed": len(set(stored["failed"]) & set(self.accepted)),
            "lost": len(set(self.accepted) - {*stored["sources"], *stored["failed"]}),
            "twice": len(stored["sources"]) - len(set(stored["sources"])) + stored["stored_twice"],
            "not_embedded": stored["not_embedded"],
            "half_done": stored["without_fields"],
            "dictionaries_read": len(editions),
            "half_dictionaries": sum(len(names) != EDITION_SIZE or len(set(names)) > 1 for names in editions),
            "corrections": len(self.corrected),
            "corrections_lost": len(set(self.corrected) - set(stored["corrections"])),
        }

    def limit_files_to(self, size):
        """Writes past `size` then fail, as on a full disk, with no need to mount one. Linux only."""
        import resource  # noqa: PLC0415

        resource.prlimit(
            self.server.pid, resource.RLIMIT_FSIZE, (size or resource.RLIM_INFINITY, resource.RLIM_INFINITY)
        )
