"""Importing it loads what every page needs, so that processes forked afterwards share that."""

import gc

import pebble  # noqa: F401 (the workers' loop)

from portal.store import reader

_PAGE = "<h1>Maps 2027</h1><p>Papers are due on 5 May 2027.<p>Venue: Kobe, Japan"

reader.collect_garbage_seldom()
reader.parse(reader.RawPage(_PAGE.encode(), "https://site.example/", "utf-8"), "[[], null, {}, null]", "")
gc.freeze()
