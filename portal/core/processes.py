"""How worker processes start. Forking our own process, which has threads and open connections, would be unsafe."""

import multiprocessing
import os
import sys
from importlib import import_module
from typing import Any

# Read before Django sets it to UTC.
_MACHINE_ZONE = os.environ.get("TZ")


def browser_environment() -> dict[str, str]:
    """The environment for a browser that the portal starts: in the machine's own zone, and without our settings."""
    kept = {name: value for name, value in os.environ.items() if name != "TZ" and not name.startswith("MYPORTAL_")}
    return kept if _MACHINE_ZONE is None else kept | {"TZ": _MACHINE_ZONE}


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


def stop_forking() -> None:
    """Ends the process that workers are forked from, once they are gone. The next worker starts another."""
    if sys.platform == "linux":
        # multiprocessing has no public way to do it.
        import_module("multiprocessing.forkserver")._forkserver._stop()
