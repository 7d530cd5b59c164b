"""Cuts the base model's 250,000 word pieces to those that the main languages need."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

_PIECES_BY_SCRIPT = {
    "LATIN": 30_000,
    "CJK": 11_000,
    "CYRILLIC": 6_000,
    "HANGUL": 3_000,
    "HIRAGANA": 1_800,
    "KATAKANA": 800,
    "ARABIC": 1_200,
    "DEVANAGARI": 800,
    "THAI": 400,
    "HEBREW": 300,
    "GREEK": 300,
    "": 2_000,
}
_BASE_ROW_OF_SPECIAL = {"<s>": 0, "</s>": 2, "<unk>": 3}


class CutVocabulary(NamedTuple):
    model: bytes
    """A SentencePiece model."""
    base_rows: list[int]
    """For each of its pieces, the row of the base model's word table."""


def cut_vocabulary(base_model: bytes, texts: Iterable[str]) -> CutVocabulary:
    """The commonest lower-case pieces of each script, and any that `texts` use twice."""
    whole = SentencePieceProcessor(model_proto=base_model)
    used = Counter(piece for text in texts for piece in whole.encode(text))
    proto = sentencepiece_model_pb2.ModelProto.FromString(base_model)
    room, kept = Counter(_PIECES_BY_SCRIPT), []
    for at, entry in sorted(enumerate(proto.pieces), key=lambda pair: -pair[1].score):
        if entry.piece in _BASE_ROW_OF_SPECIAL or used[at] > 1:
            kept.append(at)
        elif entry.piece == entry.piece.lower():
            script = _script(entry.piece)
            is_letter = len(entry.piece) == 1 and script in ("LATIN", "CYRILLIC", "HIRAGANA", "KATAKANA")
            if room[script] > 0 or is_letter:
                room[script] -= 1
                kept.append(at)
    kept.sort()
    pieces = [proto.pieces[at] for at in kept]
    # XLM-R's table has one more special row than SentencePiece has special pieces.
    rows = [_BASE_ROW_OF_SPECIAL.get(piece.piece, at + 1) for at, piece in zip(kept, pieces, strict=True)]
    cut = sentencepiece_model_pb2.ModelProto(
        pieces=pieces, trainer_spec=proto.trainer_spec, normalizer_spec=proto.normalizer_spec
    )
    for path_field in ("input", "model_prefix"):
        cut.trainer_spec.ClearField(path_field)
    return CutVocabulary(cut.SerializeToString(), rows)


def _script(piece: str) -> str:
    letter = next((character for character in piece if character.isalpha()), None)
    return unicodedata.name(letter, "?").partition(" ")[0].partition("-")[0] if letter else ""
