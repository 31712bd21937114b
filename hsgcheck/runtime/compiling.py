"""Compiling with numba, which is loaded only once some work is worth the wait."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import count
from threading import Lock
from typing import Any, Generic, TypeVar

from hsgcheck.exact import integer_type
from hsgcheck.runtime.clock import CLOCK

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])

# Loading numba and a kernel takes about as long as this many uncompiled calls on tiny input.
TINY_CALLS = 100

_tiny_calls = count()
_helpers: list[tuple[Callable[..., object], bool]] = []
_registering = Lock()


def jit(signature: object = None, **options: object) -> Callable[[Callable[..., object]], Any]:
    """numba's njit, with a cache wherever there is a folder to write it to.

    With a `signature`, the function is compiled at once and for those types alone.
    """
    from numba import njit
    from numba.extending import is_jitted

    from hsgcheck.runtime.compile_cache import MendingCache

    def compile_it(function: Callable[..., object]) -> object:
        dispatcher = njit(**options)(function)
        if not is_jitted(dispatcher):  # NUMBA_DISABLE_JIT is set
            return dispatcher
        # `cache=True` does just this with numba's own class, and takes no other.
        with suppress(RuntimeError):  # no folder can be written
            dispatcher._cache = MendingCache(function)
        dispatcher.compile = CLOCK.paused()(dispatcher.compile)
        if signature is not None:
            dispatcher.compile(signature)
            dispatcher.disable_compile()
        return dispatcher

    return compile_it


def helper(inline: bool = False) -> Callable[[F], F]:
    """A plain function that kernels may call. Keep it in their file, which the cache watches."""

    def register(function: F) -> F:
        _helpers.append((function, inline))
        return function

    return register


class Kernel(Generic[T]):
    """A function that runs compiled on 64-bit integers, and uncompiled on larger ones."""

    def __init__(self, function: Callable[..., T]) -> None:
        self.py_func = function

    @cached_property
    def compiled(self) -> Callable[..., T]:
        from numba.extending import register_jitable

        with _registering:
            while _helpers:
                function, inline = _helpers.pop()
                register_jitable(forceinline=inline)(function)
        return jit()(self.py_func)

    def at_size(self, tiny: bool) -> Callable[..., T]:
        return self.py_func if tiny and next(_tiny_calls) < TINY_CALLS else self.compiled

    def exactly(
        self, bound: float, tiny: bool = False
    ) -> tuple[Callable[..., T], str | type[object]]:
        """The function to call, and the arrays' dtype, for integers up to `bound`."""
        dtype = integer_type(bound)
        return self.py_func if dtype is object else self.at_size(tiny), dtype
