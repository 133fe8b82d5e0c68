"""Keep the result of a slow step on disk, for as long as its inputs stay the same."""

import inspect
import logging
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import joblib

T = TypeVar("T")

log = logging.getLogger(__name__)


def cached(folder: Path, name: str, key: object, make: Callable[[], T]) -> T:
    """What `make` returns. `key` holds all that the result depends on; another key remakes it."""
    path = folder / f"{name}-{joblib.hash(key)[:16]}.pickle"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(pickle.dumps(make()))
        path.with_suffix(".part").rename(path)
        log.info("saved %s", path)
    return pickle.loads(path.read_bytes())


def source_of(*functions: Any) -> list[str]:
    """For a key: the text of the modules that define these."""
    return [Path(inspect.getfile(function)).read_text("utf-8") for function in functions]
