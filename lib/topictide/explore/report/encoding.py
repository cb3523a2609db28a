"""Frames and times in the form that the report's script reads."""

from typing import Any

import numpy as np
import pandas as pd

from topictide.explore.history import Volume
from topictide.explore.source import Source


def milliseconds(wall_clock: np.ndarray) -> list[int]:
    """The script formats these as UTC, so every reader sees the output's own time zone."""
    return wall_clock.astype("datetime64[ms]").astype(np.int64).tolist()


def columns(source: Source, frame: pd.DataFrame) -> dict[str, list[Any]]:
    def encoded(values: pd.Series) -> list[Any]:
        if values.dtype.kind == "M":
            return milliseconds(source.wall_clock(values))
        return (values.round(4) if values.dtype.kind == "f" else values).tolist()

    return {str(name): encoded(values) for name, values in frame.items()}


def volume_content(volume: Volume) -> dict[str, Any]:
    return {
        "step": volume.step,
        "edges": milliseconds(volume.edges),
        "documents": volume.documents.tolist(),
        "polarities": None if volume.polarities is None else volume.polarities.tolist(),
        "sentiment": None if volume.sentiment is None else volume.sentiment.round(2).tolist(),
    }
