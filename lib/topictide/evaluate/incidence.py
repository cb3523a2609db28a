"""Tables to the sparse 0/1 matrices and integer codes that the scores work on."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

Column: TypeAlias = pa.Array | pa.ChunkedArray | np.ndarray


def as_array(column: Column) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else pa.array(column)


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix with 1 at each (row, column), however often the pair is given."""
    matrix = sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape=shape)
    matrix.data[:] = 1
    return matrix


def codes(column: Column) -> np.ndarray:
    """Equal values as equal integers from 0. Of a list the first item counts; null and negative give -1."""
    values = as_array(column)
    if pa.types.is_list(values.type):
        filled = pc.if_else(pc.greater(pc.list_value_length(values), 0), values, None)
        values = pc.list_element(filled, 0)
    if pa.types.is_integer(values.type):
        values = pc.if_else(pc.less(values, 0), None, values)
    return values.dictionary_encode().indices.fill_null(-1).to_numpy().astype(np.int64)


def positions(values: Column, among: Column) -> np.ndarray:
    """Where each value first stands in `among`, or -1."""
    return pc.index_in(as_array(values), value_set=as_array(among)).fill_null(-1).to_numpy()


def label_matrix(labels: Column) -> sparse.csr_array:
    """Documents by labels, from one list of labels per document."""
    lists = as_array(labels)
    rows, columns = pc.list_parent_indices(lists).to_numpy(), codes(lists.flatten())
    named = columns >= 0
    return incidence(rows[named], columns[named], (len(lists), columns.max(initial=-1) + 1))


def membership_matrix(doc_ids: Column, topic_documents: pa.Table) -> tuple[sparse.csr_array, pa.Array]:
    """Documents by topics, and the id of each topic. Members that are not among `doc_ids` are left out."""
    topics = as_array(topic_documents["topic_id"]).dictionary_encode()
    rows = positions(topic_documents["doc_id"], doc_ids)
    known = rows >= 0
    shape = (len(doc_ids), len(topics.dictionary))
    return incidence(rows[known], topics.indices.to_numpy()[known], shape), topics.dictionary


def sample_rows(rows: np.ndarray, limit: int | None) -> np.ndarray:
    """At most `limit` of the rows, in order, the same in every run."""
    if limit is None or len(rows) <= limit:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, limit, replace=False))


def largest_groups(members: sparse.csr_array, count: int) -> np.ndarray:
    return np.argsort(-members.sum(axis=0), kind="stable")[:count]
