"""The one way that a function becomes a compiled kernel."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNEL_FOLDERS = ("runtime", "priors", "evidence", "enumeration", "search", "samplers", "estimators")
# Python allocates and kernels only fill, so they need not count references to arrays (`_nrt`).
OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}
_INNER: Any = OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _QuickCache(FunctionCache):
    """Numba sets up its whole compiler before it loads a function, which takes a quarter of a short command's time.

    These kernels link only to its runtime, so starting that is enough.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh = partial(rtsys.initialize, context)  # Numba holds its compiler lock meanwhile.
        try:
            return super().load_overload(signature, context)
        finally:
            del context.refresh


def kernel(function: Function) -> Function:
    """A kernel that Python calls: cached on disk, and run without the GIL."""
    # Numba notices edits to a kernel's own file only. The cache's name tracks the files that it calls too.
    function.__qualname__ += f"_{_stamp() % 2**32:x}"
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def inner(function: Function, **overrides: Any) -> Function:
    """A piece that only kernels call."""
    return cast(Function, numba.njit(**(_INNER | overrides))(function))


def inlined(function: Function) -> Function:
    """An inner piece that takes a tuple of arrays and does little. Passing the tuple would cost more."""
    return inner(function, forceinline=True)


def reduction(function: Function) -> Function:
    """An inner piece whose sums may be reordered, which lets them vectorise."""
    return inner(function, fastmath={"contract", "reassoc", "nsz"})


@cache
def _stamp() -> int:
    """A number that changes with any file that a kernel could be built from."""
    package = Path(__file__).parent.parent
    return sum(path.stat().st_mtime_ns for folder in _KERNEL_FOLDERS for path in (package / folder).glob("*.py"))


class _Notice(event.Listener):
    shown = False

    def on_start(self, started: Any) -> None:
        if not self.shown and started.data["dispatcher"].py_func.__module__.startswith("zellner."):
            self.shown = True
            print("zellner: compiling for this machine; this happens only on first use.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        """Nothing to say."""


event.register("numba:compile", _Notice())
