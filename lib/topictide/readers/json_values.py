"""Parse one JSON value, as strictly as real exports allow."""

import json
from typing import Any

import msgspec

from topictide.readers import limits

TOO_DEEP = f"nested too deeply: over {limits.NESTING} levels"
TOO_LONG = f"row too large: over {limits.LINE_BYTES // limits.MB} MB"

# Python and pandas write NaN for a missing value, and some programs leave tabs unescaped.
LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else float(name))
_decode = msgspec.json.Decoder().decode


class BadJsonError(Exception):
    """Its message is the reason for a reject."""


def parse_json(data: bytes) -> Any:
    """Raises BadJsonError, or UnicodeDecodeError for bytes that are not UTF-8."""
    if len(data) > limits.LINE_BYTES:
        raise BadJsonError(TOO_LONG)
    try:
        try:
            value = _decode(data)
        except msgspec.DecodeError:
            value = without_surrogates(LENIENT.decode(data.decode("utf-8-sig")))
    except RecursionError:
        raise BadJsonError(TOO_DEEP) from None
    except UnicodeError:
        raise
    except ValueError as error:
        raise BadJsonError(f"invalid JSON: {error}") from None
    if is_too_deep(value, data):
        raise BadJsonError(TOO_DEEP)
    return value


def without_surrogates(value: Any) -> Any:
    """Drop the half emoji left where a program cut text short, which UTF-8 cannot hold."""
    try:
        msgspec.json.encode(value)
    except UnicodeEncodeError:
        return LENIENT.decode(json.dumps(value, ensure_ascii=False).encode(errors="ignore").decode())
    return value


def is_too_deep(value: Any, text: bytes) -> bool:
    if len(text) <= 2 * limits.NESTING or text.count(b"{") + text.count(b"[") <= limits.NESTING:
        return False
    level = [value]
    for _ in range(limits.NESTING + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return False
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return True


def to_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
