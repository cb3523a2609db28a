"""Arrow tables as bytes. Spark moves one value for a whole table, and never converts a row."""

import pyarrow as pa

_OPTIONS = pa.ipc.IpcWriteOptions(use_threads=False)


def pack(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=_OPTIONS) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def unpack(parcel: bytes | bytearray | pa.Buffer) -> pa.Table:
    return pa.ipc.open_stream(parcel).read_all()
