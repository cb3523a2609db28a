"""Ids for documents that come without one."""

from hashlib import blake2b

import pyarrow as pa
import pyarrow.compute as pc

from topictide.readers.schemas import DOCUMENTS
from topictide.readers.values import as_text, filled, only

_ID_BYTES = 10
_SEPARATOR = "\x1f"
# What formats spell differently: 5.0 for 5, and the quotes and spaces in a list.
_SPELLING = r"""\.0+\b|["' ]|^\[\]$"""
_ROUNDED = r"^\d(?:[.,]\d+)?[eE]\+\d\d$"


def without_rounded(ids: pa.Array) -> pa.Array:
    """Null for the likes of 1.36752E+18: a spreadsheet has made that of many different ids."""
    if not pc.any(pc.match_substring(ids, "+")).as_py():
        return ids
    return only(ids, pc.invert(pc.match_substring_regex(ids, _ROUNDED)))


def derive_ids(documents: pa.Table) -> pa.Array:
    """A hash of each document's values, which does not depend on their format or on the order of columns.

    Kept columns count, so that two people who post the same words on the same day remain two documents.
    """
    parts = [
        as_text(documents["timestamp"].cast(pa.int64())),
        as_text(documents["text"]),
        as_text(pc.binary_join(documents["labels"], _SEPARATOR)),
    ]
    for name in sorted(set(documents.column_names) - set(DOCUMENTS.names), key=str.lower):
        text = as_text(documents[name])
        if not pa.types.is_integer(documents[name].type):
            text = pc.replace_substring_regex(text, _SPELLING, "")
            text = pc.if_else(
                pc.is_in(pc.ascii_lower(text), pa.array(["true", "false"])), pc.ascii_lower(text), text
            )
        parts.append(pc.binary_join_element_wise(name.lower(), filled(text), "="))
    contents = pc.binary_join_element_wise(*parts, _SEPARATOR, null_handling="skip").cast(pa.binary())
    hashes = [blake2b(content, digest_size=_ID_BYTES).hexdigest() for content in contents.to_pylist()]
    return pa.array(hashes, pa.string())
