"""Worker processes for parsing. One that overruns its time or dies is replaced, and at most its page fails."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from itertools import islice
from typing import Any, Self, TypeVar
from weakref import WeakSet

from pebble import ProcessExpired, ProcessPool

from extraction.page.formats import Refusal, RefusedError
from extraction.page.markup import MAX_DEPTH, MAX_ELEMENTS, TooDeepError, TooManyElementsError
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.core.processes import stop_forking, worker_context
from portal.store import reader

SECONDS_A_PAGE = 30
Result = TypeVar("Result")
_REFUSALS = {
    Refusal.SCAN: Problem.SCAN,
    Refusal.LOCKED: Problem.LOCKED_FILE,
    Refusal.DAMAGED: Problem.DAMAGED_FILE,
    Refusal.TOO_LONG: Problem.DOCUMENT_TOO_LONG,
    Refusal.OLD_WORD: Problem.OLD_WORD,
    Refusal.OUTLOOK: Problem.OUTLOOK,
    Refusal.WEB_ARCHIVE: Problem.MHTML,
    Refusal.UNKNOWN: Problem.NOT_A_PAGE,
}


_all_parsers: "WeakSet[Parsers]" = WeakSet()
_lock = threading.Lock()


class Parsers:
    def __init__(self, expected_pages: int = 1000, *, seconds_kept: float = 0) -> None:
        """While the portal is idle, its processes end `seconds_kept` after their last call."""
        self.size = max(1, min(os.cpu_count() or 1, expected_pages))
        self.closed = False
        self._pool: ProcessPool | None = None
        self._seconds_kept, self._kept_until = seconds_kept, 0.0
        with _lock:
            _all_parsers.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with _lock:
            self.closed = True
        if self._pool:
            self._pool.stop()
            self._pool.join()
            self._pool = None

    def rest(self) -> bool:
        """Ends its processes if they are due to, and says whether it has none. Call it under the lock."""
        if self._pool and not self.closed and self._kept_until < time.monotonic():
            self._pool.close()
            self._pool.join()
            self._pool = None
        return self._pool is None

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return self._finish(function, arguments, self._start(function, arguments))

    def each(
        self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result | ProblemError]:
        """Results in order, with a few calls kept ahead so that every core is busy."""
        futures = ((arguments, self._start(function, arguments)) for arguments in calls)
        ahead = list(islice(futures, 3 * self.size))
        while ahead:
            ahead += islice(futures, 1)
            try:
                yield self._finish(function, *ahead.pop(0))
            except ProblemError as problem:
                yield problem

    def _start(self, function: Callable[..., Result], arguments: tuple[Any, ...]) -> Future[Result]:
        with _lock:
            self._kept_until = time.monotonic() + self._seconds_kept
            if self.closed:
                raise RuntimeError("The parsers are closed.")
            # pebble gives a pool up for good when a process dies at a bad moment.
            if self._pool and not self._pool.active:
                self._pool.join()
                self._pool = None
            pool = self._pool or ProcessPool(self.size, context=worker_context(), initializer=reader.start_worker)
            try:
                future = pool.schedule(function, list(arguments), timeout=SECONDS_A_PAGE)
            except (EOFError, RuntimeError) as error:
                raise BrokenProcessPool("The parsers were stopped as they started.") from error
            self._pool = pool
            return future

    def _finish(self, function: Callable[..., Result], arguments: tuple[Any, ...], future: Future[Result]) -> Result:
        """A page is blamed only for a second death: a service manager's SIGTERM reaches every process at once."""
        if isinstance(future.exception(), ProcessExpired | BrokenProcessPool):
            future = self._start(function, arguments)
        return _result(future)


@cache
def shared_parsers() -> Parsers:
    """For requests, so that a foreign page is never parsed in the server's own process. They end with it."""
    return Parsers(2, seconds_kept=300)


def rest_unused_parsers() -> None:
    """Ends the processes that have had nothing to do, to free their memory. The next call starts new ones."""
    with _lock:
        if all([parsers.rest() for parsers in _all_parsers]):  # noqa: C419 (each must be asked)
            stop_forking()


def refusal(error: RefusedError) -> ProblemError:
    return ProblemError(_REFUSALS[error.args[0]])


def _result(future: Future[Result]) -> Result:
    try:
        return future.result()
    except RefusedError as error:
        raise refusal(error) from None
    except TooDeepError:
        raise ProblemError(Problem.TOO_DEEP, limit=MAX_DEPTH) from None
    except TooManyElementsError:
        raise ProblemError(Problem.TOO_MANY_ELEMENTS, limit=f"{MAX_ELEMENTS:,}") from None
    except TimeoutError:
        raise ProblemError(
            Problem.READ_TIMEOUT,
            seconds=SECONDS_A_PAGE,
        ) from None
    except (ProcessExpired, MemoryError):
        raise ProblemError(Problem.READER_DIED) from None
