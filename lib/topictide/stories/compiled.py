"""Compiling the steps of a hot loop."""

from collections.abc import Callable
from typing import Any

import numpy as np

from topictide.jit import kernel

# Neither may allocate. In return arrays are passed on without counting references, which would take longer
# than most steps do. A step can be called from kernels only: it is compiled without a way in from Python.
loop = kernel(_nrt=False, no_cfunc_wrapper=True)
step = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
small_step = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)

# numba compiles a step once more for each literal that it is given. These hide that a value is one.
integer: Callable[[Any], Any] = np.int64
flag: Callable[[bool], Any] = np.bool_
