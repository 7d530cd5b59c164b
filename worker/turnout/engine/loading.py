"""Reads the shipped data and a team's settings into the rules that the core decides by."""

from __future__ import annotations

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any
from warnings import warn

import orjson

from turnout.domain.digest import digest
from turnout.domain.kinds import Reading, reading_named
from turnout.domain.verdict import Versions
from turnout.engine.own_types import example_heads
from turnout.errors import ConfigError
from turnout.formats.scorers import decode_scorer
from turnout.models.prompts import load_prompts
from turnout.policy.rules import RouteCosts, Rules
from turnout.policy.workflows import Workflows
from turnout.reading.encoder import SHIPPED, load_calibration, shipped_encoder
from turnout.reading.grammar.parser import Grammar
from turnout.reading.grammar.prolog import PrologAbsent, PrologGrammar
from turnout.reading.grammar.vocabulary import Vocabulary, check_name
from turnout.reading.reader import Reader
from turnout.reading.scorer import Scorer
from turnout.reading.team import TeamModel
from turnout.resources import DATA, shipped_folder
from turnout.settings import Settings
from turnout.settings.deciding import DecidingSettings

SHIPPED_SCORER = DATA / "scorer.json.gz"
_DECIDING = {"normalizer_max_chars", *DecidingSettings.model_fields} - {
    *("prolog", "scorer", "shadow_scorer"),
    *("vocabulary", "workflows", "stages", "ui_stages", "work_types"),  # these are in the digest of the rules
}


def load_rules(settings: Settings, scorer: Scorer | None = None) -> Rules:
    vocabulary = load_vocabulary(settings)
    workflows = load_workflows(settings)
    calibration = load_calibration(SHIPPED)
    commands = _slash_commands(settings, workflows)
    scorer = scorer or load_scorer(settings.scorer or SHIPPED_SCORER)
    rule_files = [*sorted(shipped_folder("prolog").glob("*.pl")), *sorted(DATA.glob("vocabulary/*.toml"))]
    versions = Versions(
        rules=digest([_texts(rule_files), settings.vocabulary, workflows, settings.examples]),
        scorer=scorer.version,
        prompt=digest(tuple(load_prompts(settings, workflows.descriptions))),
        settings=digest(settings.model_dump(include=_DECIDING)),
        encoder=calibration.version if settings.encoder else None,
    )
    return Rules(
        vocabulary=vocabulary,
        workflows=workflows,
        scorer=scorer,
        calibration=calibration,
        versions=versions,
        route_costs=RouteCosts(**settings.route_costs.model_dump()),
        slash_commands=commands,
        unsure_work_type=settings.unsure_work_type,
        min_work_confidence=settings.min_work_confidence,
        opinion_reliability=settings.opinion_reliability,
        has_agent_names=bool(settings.agent_names),
        anyone_consents=settings.consent_from == "anyone",
        min_confidence=settings.min_confidence,
        strict_questions=settings.questions == "strict",
        clarifier=settings.clarifier,
        compound_dispatch=settings.compound_dispatch,
        agents=settings.agents,
    )


def load_workflows(settings: Settings) -> Workflows:
    work_types = {name: each.model_dump() for name, each in settings.work_types.items()}
    shipped = _toml(DATA / "workflows.toml")
    return Workflows.build(shipped, work_types, settings.workflows, settings.stages, settings.ui_stages)


def load_reader(settings: Settings, rules: Rules) -> Reader:
    examples = settings.examples
    if not settings.encoder:
        if examples:
            raise ConfigError(
                f"work_types.{min(examples)} is learned from examples, which needs encoder = true."
            )
        return Reader(rules.scorer, None, rules.calibration)
    encoder, adapter = shipped_encoder(), rules.scorer.adapter
    if adapter and adapter.encoder != rules.calibration.version:
        warn(
            f"{settings.scorer} was fitted beside another encoder. Fit it again to use all of it.",
            stacklevel=2,
        )
        adapter = None
    heads = example_heads(examples, encoder, rules.calibration.version) if examples else None
    return Reader(
        rules.scorer, encoder, rules.calibration, TeamModel(heads, adapter) if heads or adapter else None
    )


def _slash_commands(settings: Settings, workflows: Workflows) -> dict[str, Reading | None]:
    known = [
        "text",
        "question",
        "stop",
        "proceed",
        "remark",
        *(f"request/{it}" for it in workflows.of_work_type),
    ]
    for name, meant in settings.slash_commands.items():
        check_name(meant, known, f"slash_commands.{name}")
    table = _toml(DATA / "slash-commands.toml") | settings.slash_commands
    return {
        name.lstrip("/").lower(): reading_named(meant) if meant in known[1:] else None
        for name, meant in table.items()
    }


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
    retired = (DATA / "retired-words.txt").read_text(encoding="utf-8").partition("\n")[2].split(",")
    return Vocabulary.build(english, _toml(folder / "languages.toml"), orjson.loads(team), retired)


def _toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _texts(paths: list[Path]) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in paths]
