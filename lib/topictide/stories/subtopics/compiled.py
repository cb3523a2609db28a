"""Compiling the kernels that allocate, and that only other kernels call."""

from topictide.jit import kernel

# With no way in from Python, they compile in much less time.
routine = kernel(no_cfunc_wrapper=True, no_cpython_wrapper=True)
