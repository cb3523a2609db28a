"""Spark's daemon for Python workers, with the libraries loaded before it forks them.

The workers then start at once and share those pages. Freezing matters too: Spark collects garbage after
every task, and would walk all of numba and pandas each time.
"""

import gc

from pyspark.daemon import manager

if __name__ == "__main__":
    gc.disable()
    import pandas  # noqa: F401
    import pyarrow.dataset  # noqa: F401
    import pyspark.worker  # noqa: F401
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()  # what numba otherwise does on loading its first kernel
    gc.freeze()
    gc.enable()
    manager()
