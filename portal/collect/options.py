"""What each step of collecting may be told. A number is the id of a record, page, feed or copy."""

from dataclasses import dataclass, field
from typing import Any

from portal.jobs.options import Options


@dataclass(frozen=True)
class Handed(Options):
    preview: bool = False
    """A sheet waits for a yes, with what is `shown` of it."""
    shown: dict[str, Any] | None = None
    fetch: bool = True
    """Whether a list's links are collected too."""


@dataclass(frozen=True)
class Address(Handed):
    step = "url"
    pasted: bool = False
    listed: bool = False
    """It is in a person's list."""
    record: int | None = None
    """That it should be the page of."""
    feed: int | None = None
    queries: list[str] | None = None
    """Those of the search that found it."""
    follow: bool = True


@dataclass(frozen=True)
class Upload(Handed):
    step = "upload"
    url: str = ""
    """The address that it stands for. With `replace`, it does so whatever it holds."""
    replace: bool = False
    styles: dict[str, str] | None = None
    is_pasted: bool = False
    is_live: bool = False
    """The bookmarklet sent it."""


@dataclass(frozen=True)
class File(Options):
    step = "file"
    file: tuple[str, str, str, str]


@dataclass(frozen=True)
class Check(Options):
    step = "check"
    page: int


@dataclass(frozen=True)
class Look(Options):
    step = "look"
    record: int


@dataclass(frozen=True)
class Follow(Look):
    step = "follow"
    tried: list[str] = field(default_factory=list)
    embedded: bool = False
    promise: float = 0
    is_news: bool = False


@dataclass(frozen=True)
class NextEdition(Look):
    step = "next edition"
    is_guess: bool = False


@dataclass(frozen=True)
class Search(Options):
    step = "search"
    queries: list[str]
    most: int
    with_dictionary: bool = False
    follow: bool = True
