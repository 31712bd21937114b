"""Check theorems about hedonic skill games and submodular welfare against exact solvers."""

from contextlib import suppress

# The names in __init__.pyi load on first use, so that `--help` does not wait for numba.
# `hsgcheck.recheck` needs none of them, and must import where no other package is installed.
with suppress(ModuleNotFoundError):
    from lazy_loader import attach_stub

    __getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
