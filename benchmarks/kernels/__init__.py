"""The speed of the compiled parts, each on one thread of a new process, without Spark."""

from benchmarks.kernels import formats, growth, join, stories, window

SECTIONS = {
    "window": window.run,
    "join": join.run,
    "stories": stories.run,
    "subtopics": stories.run_subtopics,
    "options": stories.run_options,
    "growth": growth.run,
    "formats": formats.run,
}
