"""Reads the shipped data and a team's settings into the rules that the core decides by."""

from __future__ import annotations

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson

from turnout.domain.digest import digest
from turnout.domain.verdict import Versions
from turnout.errors import ConfigError
from turnout.formats.scorers import decode_scorer
from turnout.models.prompts import load_prompts
from turnout.policy.rules import Rules
from turnout.policy.workflows import Workflows
from turnout.reading.grammar.parser import Grammar
from turnout.reading.grammar.prolog import PrologAbsent, PrologGrammar
from turnout.reading.grammar.vocabulary import Vocabulary
from turnout.reading.scorer import Scorer
from turnout.resources import DATA, shipped_folder
from turnout.settings import Settings

SHIPPED_SCORER = DATA / "scorer.json.gz"
_DECIDING = {
    "min_confidence",
    "questions",
    "clarifier",
    "compound_dispatch",
    "agents",
    "encoder",
    "normalizer_max_chars",
}


def load_rules(settings: Settings, scorer: Scorer | None = None) -> Rules:
    vocabulary = load_vocabulary(settings)
    workflows = Workflows.build(
        _toml(DATA / "workflows.toml"), settings.workflows, settings.stages, settings.ui_stages
    )
    scorer = scorer or load_scorer(settings.scorer or SHIPPED_SCORER)
    rule_files = [*sorted(shipped_folder("prolog").glob("*.pl")), *sorted(DATA.glob("vocabulary/*.toml"))]
    versions = Versions(
        rules=digest([_texts(rule_files), settings.vocabulary, workflows]),
        scorer=scorer.version,
        prompt=digest(tuple(load_prompts(settings))),
        settings=digest(settings.model_dump(include=_DECIDING)),
    )
    return Rules(
        vocabulary=vocabulary,
        workflows=workflows,
        scorer=scorer,
        versions=versions,
        min_confidence=settings.min_confidence,
        strict_questions=settings.questions == "strict",
        clarifier=settings.clarifier,
        compound_dispatch=settings.compound_dispatch,
        agents=settings.agents,
    )


def load_vocabulary(settings: Settings) -> Vocabulary:
    try:
        return _vocabulary(orjson.dumps(settings.vocabulary))
    except TypeError as error:
        raise ConfigError("vocabulary must hold only tables and lists of words.") from error


def load_grammar(settings: Settings, vocabulary: Vocabulary) -> tuple[Grammar | None, str | None]:
    """The grammar, or why there is none."""
    if settings.prolog == "off":
        return None, 'Prolog is switched off (prolog = "off").'
    try:
        return PrologGrammar(vocabulary), None
    except PrologAbsent as absent:
        if settings.prolog == "required":
            raise
        return None, str(absent)


def load_scorer(path: Path) -> Scorer:
    try:
        return _scorer(path.read_bytes())
    except OSError as error:
        raise ConfigError(f"The scorer {path} cannot be read: {error.strerror}.") from error
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from error


_scorer = lru_cache(maxsize=2)(decode_scorer)


@lru_cache(maxsize=2)
def _vocabulary(team: bytes) -> Vocabulary:
    folder = DATA / "vocabulary"
    english = [_toml(folder / f"{name}.toml") for name in ("work", "intent", "speech")]
    return Vocabulary.build(english, _toml(folder / "languages.toml"), orjson.loads(team))


def _toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _texts(paths: list[Path]) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in paths]
