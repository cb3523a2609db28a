"""Documents' text as it is shown in a list."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from topictide.text.markup import plain

TEXT_LENGTH = 320
# Formatting from a web feed is dropped. Other angle brackets may be what the text is about.
_FORMATTED = re.compile(r"</(?:p|a|div)>|<br ?/?>|&(?:amp|gt|quot|nbsp|#\d+);")


def clipped(texts: pa.Array | pa.ChunkedArray) -> list[str]:
    starts = pc.utf8_slice_codeunits(texts.fill_null(""), 0, 8 * TEXT_LENGTH).to_pylist()
    starts = [plain(text).strip() if _FORMATTED.search(text) else text for text in starts]
    return [
        text if len(text) <= TEXT_LENGTH else re.sub(r"\s\S{0,80}$", "", text[:TEXT_LENGTH]) + "…"
        for text in starts
    ]
