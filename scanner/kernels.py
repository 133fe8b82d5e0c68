"""Compile a function with Numba."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from scanner.errors import DataError

Function = Callable[..., Any]

# Counting references to arrays, which only a kernel that makes some needs, can halve the speed.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function, allocates: bool = False) -> Function:
    """Compile on first use, release the GIL, and keep the machine code for the next run.

    The first run waits for this, and for each NumPy function that a kernel calls. So a scan's
    kernels are few, and are handed the arrays that they fill.
    """
    options: dict[str, Any] = _OPTIONS | {"_nrt": allocates}
    compiled: Any = numba.njit(function, nogil=True, **options)
    with suppress(RuntimeError):  # neither the install nor the home folder can be written
        compiled._cache = _Cache(function)  # as `cache=True` does, which takes no class
    return compiled


def allocating_kernel(function: Function) -> Function:
    """A kernel that makes arrays or lists."""
    return kernel(function, allocates=True)


def subroutine(function: Function) -> Function:
    """Compile into the kernels that call it. Called from Python, it stays Python."""
    return register_jitable(**_OPTIONS)(function)


class _Cache(FunctionCache):
    """Numba's cache, whose failures would otherwise pass for the output's, or for a bug."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first load all that it can compile, and SciPy, for most of a second."""
        rtsys.initialize(context)
        with self._failures("read"):
            return self._load_overload(signature, context)

    def save_overload(self, *arguments: Any) -> None:
        with self._failures("write"):
            super().save_overload(*arguments)

    @contextmanager
    def _failures(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DataError(
                f"cannot {verb} the cache of compiled kernels in {self.cache_path}: "
                f"{error.strerror}. Set NUMBA_CACHE_DIR to a writable folder with 20 MB free"
            ) from error
        except Exception as error:  # a damaged pickle raises errors of many classes
            raise DataError(
                f"the cache of compiled kernels in {self.cache_path} is damaged. "
                "Delete that folder, or set NUMBA_CACHE_DIR to another"
            ) from error
