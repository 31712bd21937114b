"""numba's cache of compiled code, made unable to fail a run. Importing this loads numba."""

import pickle
import zlib
from contextlib import suppress

from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps


class _WithChecksum(CompileResultCacheImpl):
    """Damaged machine code would load without complaint, and then crash or give wrong answers."""

    def reduce(self, compiled: object) -> tuple[int, bytes]:
        data = dumps(super().reduce(compiled))
        return zlib.crc32(data), data

    def rebuild(self, context: object, stored: tuple[int, bytes]) -> object:
        checksum, data = stored
        if zlib.crc32(data) != checksum:
            raise ValueError("the compiled code is damaged")
        return super().rebuild(context, pickle.loads(data))


class MendingCache(FunctionCache):
    """What is damaged is compiled and stored again. What cannot be stored is done without."""

    _impl_class = _WithChecksum

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced
            super().save_overload(signature, compiled)
