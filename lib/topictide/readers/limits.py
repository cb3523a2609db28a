"""Limits on input, and the sizes of the pieces that it is read in."""

MB = 1 << 20

TEXT_BYTES = 4 * MB  # one document's text
LINE_BYTES = 32 * MB  # one line of JSON Lines, one CSV field, one message
JSON_VALUE_BYTES = 256 * MB  # a JSON value that is parsed whole, such as an API page
NESTING = 200  # levels of JSON
RAW_CHARACTERS = 100_000  # of a rejected row, as stored
KEPT_COLUMNS = 300  # from one input
STORED_COLUMNS = 1000  # in `documents`, from all inputs together

# A reader's first chunk is small, since planning reads no further.
SAMPLE_ROWS = 1000
SAMPLE_BYTES = MB // 4
CHUNK_ROWS = 100_000
CHUNK_BYTES = 8 * MB
PART_BYTES = 32 * MB
