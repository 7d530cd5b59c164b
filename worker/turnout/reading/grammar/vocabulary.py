"""The one vocabulary, checked and indexed for the lexer, the grammar and the keyword tier."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, NamedTuple, get_args

from turnout.domain.kinds import PRIORITIES, TARGETS, WORK_TYPES, Priority, Target, WorkType
from turnout.errors import ConfigError
from turnout.reading.grammar.word_classes import SpeltCue, StemmedCue, WordClass
from turnout.text.spelling import fold, stem
from turnout.text.tokens import tokenize

_SPELT_CUES = get_args(SpeltCue)
_STEMMED_CUES = get_args(StemmedCue)
_CLASS_OF_LIST = {"verbs": "verb", "generic": "verb", "decisive": "noun", "symptoms": "symptom"}
_CATEGORIES: Mapping[str, Sequence[str]] = {
    "work": WORK_TYPES,
    "targets": TARGETS,
    "priorities": PRIORITIES,
    "topics": ("ui", "software", "everyday"),
    "cues": (*_SPELT_CUES, *_STEMMED_CUES),
}


@dataclass(frozen=True, slots=True)
class Entry:
    """All that the vocabulary says of one stem."""

    key: str
    """Stems joined by spaces. `=` before them means "as spelt", and `*` after them "with any ending"."""
    word_class: WordClass = "other"
    work_type: WorkType | None = None
    decisive: bool = False
    target: Target | None = None
    priority: Priority | None = None
    topic: str | None = None
    foreign: bool = False
    spellings: tuple[str, ...] = ()
    stands_for: str | None = None
    """For a team's word of work, which no scorer has met: the first shipped word of its list."""


class _Listing(NamedTuple):
    table: str
    category: str
    work_list: str
    word: str


@dataclass(frozen=True, slots=True)
class Vocabulary:
    entries: Mapping[str, Entry]

    @classmethod
    def build(
        cls,
        english: Iterable[Mapping[str, Any]],
        foreign: Mapping[str, Any],
        team: Mapping[str, Any],
        retired: Iterable[str] = (),
    ) -> Vocabulary:
        """Raises ConfigError where two categories of one table share a stem."""
        removed = {_key(word, spelt=False) for word in _words(team.get("remove", []), "remove")}
        removed -= {_key(word.strip(), spelt=False) for word in retired if removed}
        shipped = [(listing, False) for tables in english for listing in _listings(tables)]
        shipped += [(listing, True) for listing in _listings(foreign)]
        if unknown := removed - {_key(listing.word, spelt=False) for listing, _ in shipped if removed}:
            raise ConfigError(f"vocabulary.remove: {min(unknown)!r} is not in the vocabulary.")
        kept = [pair for pair in shipped if not removed or _key(pair[0].word, spelt=False) not in removed]
        added = list(_listings({name: value for name, value in team.items() if name != "remove"}))
        entries = _index([*kept, *((listing, not listing.word.isascii()) for listing in added)])
        for listing in added:
            key = _key(listing.word, spelt=not listing.word.isascii())
            if listing.table == "work" and key in entries:
                entries[key] = replace(entries[key], stands_for=_model_for(listing, shipped))
        return cls(entries)


def check_name(name: str, known: Iterable[str], place: str) -> None:
    """Refuse a name that is not known, and suggest the nearest."""
    choices = list(known)
    if name not in choices:
        near = get_close_matches(name, choices, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else f"Use one of: {', '.join(choices)}."
        raise ConfigError(f"{place}: {name!r} is not known. {hint}")


def _model_for(added: _Listing, shipped: list[tuple[_Listing, bool]]) -> str:
    of_its_work = [listing for listing, _ in shipped if listing[:2] == added[:2]]
    first = next((listing for listing in of_its_work if listing.work_list == added.work_list), of_its_work[0])
    return _key(first.word.removeprefix("="), spelt=False)


def _index(listings: Iterable[tuple[_Listing, bool]]) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    claims: dict[tuple[str, str], _Listing] = {}
    for listing, foreign in listings:
        key = _key(
            listing.word, spelt=foreign or (listing.table == "cues" and listing.category in _SPELT_CUES)
        )
        as_spelt = _key(listing.word, spelt=True)
        first = claims.get((listing.table, as_spelt)) or claims.setdefault((listing.table, key), listing)
        if first.category != listing.category:
            raise ConfigError(
                f"vocabulary.{listing.table}: {listing.word!r} ({listing.category}) and {first.word!r} "
                f"({first.category}) share the stem {key.lstrip('=')!r}. "
                f"Drop one, or put {first.word!r} in vocabulary.remove."
            )
        entry = entries.get(key) or Entry(key, foreign=foreign)
        spellings = (*entry.spellings, as_spelt[1:])
        entries[key] = replace(entry, spellings=spellings, **_meaning(listing, entry))
    return entries


def _meaning(listing: _Listing, entry: Entry) -> dict[str, Any]:
    if listing.table == "cues":
        return {"word_class": listing.category}
    if listing.table == "work":
        word_class = _CLASS_OF_LIST[listing.work_list] if entry.word_class == "other" else entry.word_class
        return {
            "work_type": listing.category,
            "decisive": listing.work_list != "generic",
            "word_class": word_class,
        }
    return {
        {"targets": "target", "priorities": "priority", "topics": "topic"}[listing.table]: listing.category
    }


def _key(word: str, *, spelt: bool) -> str:
    parts = [fold(token.strip()) for token in tokenize(word.removeprefix("=").removesuffix("*"))]
    if word.endswith("*"):
        return f"={' '.join(parts)}*"
    return "=" + " ".join(parts) if spelt or word.startswith("=") else " ".join(map(stem, parts))


def _listings(tables: Mapping[str, Any]) -> Iterator[_Listing]:
    for table, categories in tables.items():
        check_name(table, [*_CATEGORIES, "remove"], "vocabulary")
        for category, value in _table(categories, table).items():
            check_name(category, _CATEGORIES[table], f"vocabulary.{table}")
            place = f"{table}.{category}"
            if table != "work":
                yield from (_Listing(table, category, "", word) for word in _words(value, place))
                continue
            for name, words in _table(value, place).items():
                check_name(name, _CLASS_OF_LIST, f"vocabulary.{place}")
                yield from (
                    _Listing(table, category, name, word) for word in _words(words, f"{place}.{name}")
                )


def _table(value: object, place: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise ConfigError(f"vocabulary.{place} must be a table of word lists.")
    return value


def _words(value: object, place: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(word, str) and word.strip("=*- ") for word in value):
        raise ConfigError(f'vocabulary.{place} must be a list of words, such as ["one", "two words"].')
    return value
