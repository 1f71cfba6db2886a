"""The one way to compile a kernel."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])
log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL.

    A kernel may call only kernels of its own file: numba's cache does not notice when a callee
    in another file changes.
    """
    return _compile(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that its loops use vector instructions."""
    return _compile(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def _compile(function: Function, fastmath: bool | set[str]) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    try:
        dispatcher._cache = _QuickCache(function)  # type: ignore[attr-defined]
    except RuntimeError:  # neither the install folder nor the home folder can be written
        log.debug("No cache for %s; set NUMBA_CACHE_DIR", function.__name__)
    return cast(Function, dispatcher)


class _QuickCache(FunctionCache):
    """Loads machine code without first importing numba's compiler and, through it, SciPy.

    That import is a third of the start-up of a command, and only compiling needs it.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _AnnounceCompilation(event.Listener):
    announced = False

    def on_start(self, started: event.Event) -> None:
        if not self.announced:
            self.announced = True
            log.info("Compiling for this machine; each part is compiled only once")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _AnnounceCompilation())
