"""The sections of the speed benchmark that run whole jobs."""

from benchmarks.jobs import backfills, latency

SECTIONS = {
    "halves": backfills.halves,
    "whole": backfills.whole,
    "commands": backfills.commands,
    "latency": latency.latency,
    "small": backfills.small,
    "scale": backfills.scale,
}
