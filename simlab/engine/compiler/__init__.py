"""Compiles kernels and strategies with numba. Imported only when the cache has no answer."""

from simlab.engine.compiler import facets, records, vectors  # noqa: F401 (they register types)
from simlab.engine.compiler.functions import start_runtime
from simlab.engine.compiler.lifting import compile_strategy
from simlab.engine.compiler.linking import compile_kernel

__all__ = ["compile_kernel", "compile_strategy", "start_runtime"]
