"""Other libraries, each run the way its manual suggests. They need the dependency group `peers`."""

from joblib import Memory
from platformdirs import user_cache_path

# A peer's result changes only with its input and the function that runs it, so it is computed once.
cached = Memory(user_cache_path("topictide") / "peers", verbose=0).cache
