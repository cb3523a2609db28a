"""Where compiled kernels, jars and other things that can be made again are kept."""

import os
import tempfile
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path


@cache
def cache_folder(name: str) -> Path:
    try:
        folder = user_cache_path("topictide") / name
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    except (OSError, RuntimeError):  # executors often have no home folder
        pass
    folder = Path(tempfile.gettempdir()) / f"topictide-{name}-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    # What is cached gets executed, so the folder must be our own.
    return folder if folder.lstat().st_uid == os.getuid() else Path(tempfile.mkdtemp(prefix="topictide-"))
