"""Sentence embeddings from all-MiniLM-L6-v2, through its ONNX export."""

import numpy as np

from benchmarks.peers import cached

MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH = 32


def embed(texts: list[str]) -> np.ndarray:
    """A vector of length 1 per text."""
    distinct = sorted(set(texts), key=lambda text: (len(text), text))  # like lengths need little padding
    rows = {text: row for row, text in enumerate(distinct)}
    return _embed(distinct)[[rows[text] for text in texts]]


@cached
def _embed(texts: list[str]) -> np.ndarray:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_padding()  # to the longest of a batch
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    sums = []
    for start in range(0, len(texts), BATCH):
        batch = tokenizer.encode_batch(texts[start : start + BATCH])
        ids, mask = (
            np.array([row.ids for row in batch], np.int64),
            np.array([row.attention_mask for row in batch], np.int64),
        )
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums.append((model.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1))
    vectors = np.concatenate(sums).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
