"""Compiling with numba, which is loaded only once some work is worth the wait."""

from collections.abc import Callable
from functools import cached_property
from itertools import count
from threading import Lock
from typing import Any, TypeVar

from hsgcheck.exact import integer_type

F = TypeVar("F", bound=Callable[..., Any])

# Loading numba and a kernel takes about as long as this many uncompiled calls on tiny input.
TINY_CALLS = 100

_tiny_calls = count()
_helpers: list[tuple[Callable[..., Any], bool]] = []
_registering = Lock()


def jit(*signature: Any, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's njit, with a cache wherever there is a folder to write it to."""
    from numba import njit

    def compile_it(function: Callable[..., Any]) -> Any:
        try:
            return njit(*signature, cache=True, **options)(function)
        except RuntimeError:
            return njit(*signature, **options)(function)

    return compile_it


def helper(inline: bool = False) -> Callable[[F], F]:
    """A plain function that kernels may call. Keep it in their file, which the cache watches."""

    def register(function: F) -> F:
        _helpers.append((function, inline))
        return function

    return register


class Kernel:
    """A function that runs compiled on 64-bit integers, and uncompiled on larger ones."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.py_func = function

    @cached_property
    def compiled(self) -> Any:
        from numba.extending import register_jitable

        with _registering:
            while _helpers:
                function, inline = _helpers.pop()
                register_jitable(inline="always" if inline else "never")(function)
        return jit()(self.py_func)

    def at_size(self, tiny: bool) -> Callable[..., Any]:
        return self.py_func if tiny and next(_tiny_calls) < TINY_CALLS else self.compiled

    def exactly(self, bound: Any, tiny: bool = False) -> tuple[Callable[..., Any], Any]:
        """The form of it, and the array type, for integers up to `bound`."""
        dtype = integer_type(bound)
        return self.py_func if dtype is object else self.at_size(tiny), dtype
