"""How worker processes start. Forking our own process, which has threads and open connections, would be unsafe."""

import multiprocessing
import sys
from importlib import import_module
from typing import Any


def worker_context() -> Any:
    """On Linux, workers are forked from a clean process that has loaded the reader once."""
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["portal.store.warm_reader"])
    return context


def prepare_workers() -> None:
    """Returns at once, so that the reader loads on another core while Django does on this one."""
    if worker_context().get_start_method() == "forkserver":
        import_module("multiprocessing.forkserver").ensure_running()
