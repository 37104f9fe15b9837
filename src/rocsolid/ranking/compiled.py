"""How kernels are compiled and cached.

Kernels release the GIL and never allocate, so loading one from the cache needs neither Numba's
runtime nor its typing registries, which take longer to import than a small analysis takes to run.
"""

import contextlib
import hashlib
import os
import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False}

#: Called before each compilation, so that an interface can explain the wait.
compile_listeners: list[Callable[[], None]] = []


@cache
def _source_digest() -> str:
    """Fingerprint every file that holds kernels: Numba alone misses edits to a callee."""
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    package = Path(__file__).parent.parent
    for layer in ("ranking", "measures", "inference", "inputs"):
        for path in sorted((package / layer).glob("*.py")):
            if b"ranking.compiled import" in (source := path.read_bytes()):
                digest.update(source)
    return digest.hexdigest()


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """One file per signature, so that processes compiling at once cannot swap each other's code."""

    def _file(self, signature: Any, codegen: Any) -> Any:
        name = hashlib.sha256(repr((signature, codegen.magic_tuple())).encode()).hexdigest()
        stem = f"{self._impl.filename_base}-{name[:16]}"
        return IndexDataCacheFile(self.cache_path, stem, _source_digest())

    def load_overload(self, signature: Any, context: Any) -> Any:
        file = self._file(signature, context.codegen())
        try:
            stored = file.load(_source_digest())
            if stored is not None and stored[0] == _source_digest():
                return self._impl.rebuild(context, stored[1])
        except (EOFError, OSError, pickle.UnpicklingError):  # cut short by a crash
            with contextlib.suppress(OSError):
                file.flush()
        for listener in compile_listeners:
            listener()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        stored = _source_digest(), self._impl.reduce(result)
        with contextlib.suppress(OSError):  # a full disk costs the next run a compilation, no more
            self._file(tuple(signature), result.codegen).save(_source_digest(), stored)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no writable folder: compile in each process
        dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Mark a function that only kernels call."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def _add(total: float, term: float) -> float:
    return total + term


#: In a kernel, an addition that may be reordered, so that a loop's sum is vectorised. The last
#: bits then depend on the processor: never use it for a result that must be exact.
add_in_any_order: Callable[[float, float], float] = register_jitable(
    forceinline=True, fastmath={"reassoc"}, **_OPTIONS
)(_add)


def _prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        byte_pointer, int32 = ir.IntType(8).as_pointer(), ir.IntType(32)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), byte_pointer)
        kind = ir.FunctionType(ir.VoidType(), [byte_pointer, int32, int32, int32])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [byte_pointer], kind)
        builder.call(hint, [address, int32(0), int32(3), int32(1)])

    return numba.void(array, index), generate


#: In a kernel, start loading `array[index]` into the cache. An index past the end is harmless.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
