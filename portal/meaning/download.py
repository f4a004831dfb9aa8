"""The step that downloads the model. It runs only when a person asks, so MYPORTAL_FETCH_HOSTS does not bind it."""

import io
import os
from typing import Any

from extraction.values.encoder import FILES
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.fetch.proxies import escape_proxy_passwords
from portal.jobs.work import StoppedError, Work
from portal.meaning import language_model


def download_step(work: Work) -> None:
    if not language_model.can_be_fetched():
        return
    # The client reads these as it loads. Over plain HTTP, progress comes in this thread, and so can cancel it.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
    from filelock import FileLock  # noqa: PLC0415 (slow to load)
    from huggingface_hub import hf_hub_download  # noqa: PLC0415
    from tqdm import tqdm  # noqa: PLC0415

    class Progress(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            work.report(min(self.n / (language_model.SIZE_MB * 1e6), 1))

    escape_proxy_passwords()
    folder = language_model.folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Portals share the folder, and one must not remove the file that another is writing.
        with FileLock(folder / "download.lock"):
            language_model.remove_partial_files()
            for name in FILES:
                hf_hub_download(
                    language_model.NAME,
                    name,
                    revision=language_model.REVISION,
                    local_dir=folder,
                    token=False,
                    tqdm_class=Progress,
                )
    except StoppedError:
        raise
    except Exception as error:
        # The client's own errors, its transport's and the disk's have no other base in common.
        raise ProblemError(Problem.MODEL_DOWNLOAD_FAILED, cause=error) from None
