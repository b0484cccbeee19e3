"""Turns text into a model's token ids. A user's "[SEP]" or "</s>" is ordinary text."""

from collections.abc import Callable
from pathlib import Path

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer, Truncation

type Tokenize = Callable[[str], list[int]]

XLM_ROBERTA_PIECES = 250_000
START, END, UNKNOWN = 0, 2, 3


def load_tokenizer(folder: Path, max_tokens: int) -> Tokenize:
    # Most multilingual models share XLM-RoBERTa's vocabulary, which takes over 300 MB in each process
    # as tokenizer.json and about 50 MB in its original form.
    original = folder / "sentencepiece.bpe.model"
    if original.is_file():
        pieces = SentencePieceProcessor(model_file=str(original))
        if len(pieces) == XLM_ROBERTA_PIECES:
            return lambda text: _xlm_roberta_ids(pieces.encode(text)[: max_tokens - 2])
    tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
    truncation = Truncation(max_length=max_tokens)
    return lambda text: (
        tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=truncation).ids
    )


def _xlm_roberta_ids(pieces: list[int]) -> list[int]:
    # The model numbers each piece one higher, to make room for padding; piece 0 is the unknown one.
    return [START, *(piece + 1 if piece else UNKNOWN for piece in pieces), END]
