"""Finds whom a message is addressed to, and takes those mentions out of it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from turnout.text.code import outside_code

# Broadcasts, and the tools and subagents that "@" picks in an IDE: none of them is another person.
_NOBODY = re.compile(
    r"here|channel|everyone|all|workspace|codebase|vscode|terminal|web|bash|zsh|agent-.+", re.I
)
# Capitalised after a name, these begin the message and are no surname.
_OPENING_WORD = (
    r"(?!(?i:stop|cancel|abort|halt|wait|hold|kill|pause|no|nope|not|never|don|do|yes|yeah|ok|okay|sure|go|please|"
    r"thanks|thank|hi|hey|hello|can|could|would|will|is|are|what|why|how|when|where|the|this|that|it|we|you|let|"
    r"fix|add|run|make|use|update|check|shall|should|done|here|your|all)\b)"
)
_BOT_NAME = (
    rf"[A-Z]\w{{0,30}}(?: {_OPENING_WORD}[A-Z]\w{{0,30}})?? (?:Bot|Agent|Assistant|Copilot|AI|Helper|Coder)|"
    r"\w{1,30} bot|Claude Code"
)
_FULL_NAME = rf"[A-Z][^\W\d_]{{1,30}} {_OPENING_WORD}[A-Z][^\W\d_A-Z]{{1,30}}"
_NO_OBJECT = r"(?=,? (?:stop|cancel|abort|halt|hold on|yes|no$|thanks|c(?:an|ould) you)\b)"
# Decorators, annotations, CSS rules, and the context that an IDE attaches with "@".
_NOT_A_NAME = (
    r"(?!(?:dataclass|property|staticmethod|classmethod|abstractmethod|override|Override|Deprecated|deprecated|Test|"
    r"Autowired|Component|Injectable|Service|Entity|Bean|Transactional|Input|Output|State|MainActor|param|returns?|"
    r"throws|media|import|apply|tailwind|keyframes|types|latest|echo|ts-[a-z-]+|Makefile|Dockerfile|README|src|[Dd]ocs)(?![\w-]))"
)
_END_OF_NAME = r"(?![\w/\\(@=-]|['’]s\b|[.:][\w/\\])"
_GREETING = re.compile(r"(?:hey|hi|hello|yo|dear|hola|hallo|bonjour|привет)[ ,]{1,3}", re.I)
_INTERJECTION = re.compile(r"(?:ok(?:ay)?|please|pls|no|yes|wait|thanks|so|oh)[ ,]{1,3}(?=[<@])", re.I)
_AFTER_MENTION = re.compile(r"(?:[,:;，：、]|[!.](?=\s)| [-–—](?= .{0,500}\Z))?(?: (?:and|&) (?=[<@]))?\s*")
_IS_SUBJECT = re.compile(r" (?:said|says|wants|asked|thinks|told|wrote|reported|suggested|mentioned)\b")
_IS_PERSON_MEANT = re.compile(r"\b(?:to|with|for|from|by|ask|ping|tell|notify|assign|invite|add) \Z", re.I)
# After these too, a typed name is not a form of address: it may be a folder, a package or a decorator.
_IS_OBJECT = re.compile(
    r"\b(?:of|at|as|in|on|about|like|the|a|or|tag|mention|"
    r"create|remove|use|using|install|import|restart|update|fix|is|reviewer|assignee) \Z",
    re.I,
)
_COPIED = re.compile(r"(?<!\S)/?cc:? \Z", re.I)
_CLOSING = re.compile(r"(?:,? (?:please|pls|now|thanks))?[ .!?]{0,6}\Z", re.I)
_MAX_MENTIONS = 20
_REACH = 200


class Addressed(NamedTuple):
    text: str
    others: list[str]
    to_agent: bool


def split_mentions(text: str, agent_names: tuple[str, ...] | None, *, addressed: bool = False) -> Addressed:
    """With `agent_names` None, every leading or trailing mention is the agent's.

    In a text that is already `addressed`, a last @name is one spoken of, unless punctuation sets it off.
    """
    if agent_names is None and "@" not in text and "<" not in text:
        return Addressed(text, [], False)
    mention, agent = _patterns(agent_names)
    leading, text = _leading(text, mention)
    trailing, text = _trailing(text, mention, agent, addressed=addressed or bool(leading))
    names = [
        name
        for name in leading + trailing
        if not _NOBODY.fullmatch(name.partition("|")[0]) or _is_agent(name, agent)
    ]
    if agent_names is None:
        return Addressed(text, [], bool(names))
    others = [name.partition("|")[0] for name in names if not _is_agent(name, agent)]
    to_agent = len(others) < len(names)
    if agent_names and ("@" in text or "<" in text):
        shorter = outside_code(lambda prose: _without_inner(prose, mention, agent), text)
        text, to_agent = shorter.strip(), to_agent or shorter != text
    return Addressed(text, others, to_agent)


@lru_cache(maxsize=32)
def _patterns(agent_names: tuple[str, ...] | None) -> tuple[re.Pattern[str], re.Pattern[str]]:
    names = sorted(
        (name.strip("<@!&> ").removesuffix("[bot]") for name in agent_names or ()), key=len, reverse=True
    )
    spellings = ("[ _-]?".join(map(re.escape, re.split("[ _-]", name))) for name in names if name)
    agent = f"(?i:{'|'.join(spellings) or '(?!)'})"
    # Capitals alone do not make it the agent's name: "@Claude Revert that" must keep its verb.
    full_name = _FULL_NAME + (_NO_OBJECT if agent_names is None else "")
    mention = (
        r"<(?:@[!&]?|!subteam\^|!(?=here|channel|everyone)|users/)(?P<id>[\w.-]{1,64}(?:\|[^<>\n]{0,80})?)>"
        r"|<at(?: [^<>]{0,100})?>(?P<teams>[^<>]{1,80})</at>"
        r"|@\*\*(?P<zulip>[^*\n]{1,80})\*\*|\[~(?P<jira>[\w:.-]{1,80})\]"
        rf"|(?<![A-Za-z0-9_@/.\\`'\"=-])(?:@(?P<handle>{agent}|{_BOT_NAME}|{full_name}|"
        rf"{_NOT_A_NAME}(?:[A-Za-z][A-Za-z0-9_-]{{0,63}}|[^\W\d]\w{{0,30}}))|(?P<bare>{agent}))"
        rf"(?:\[bot\]|(?<=[A-Za-z0-9])(?=[\u3040-\u9fff])|{_END_OF_NAME})"
    )
    return re.compile(mention), re.compile(agent)


def _name(found: re.Match[str]) -> str:
    return found[found.lastgroup or 0].strip("@ ")


def _is_agent(name: str, agent: re.Pattern[str]) -> bool:
    return any(agent.fullmatch(part.lstrip("@")) for part in name.split("|"))


def _leading(text: str, mention: re.Pattern[str]) -> tuple[list[str], str]:
    greeting = _GREETING.match(text)
    names: list[str] = []
    interjection = _INTERJECTION.match(text)
    position = opening.end() if (opening := greeting or interjection) else 0
    while len(names) < _MAX_MENTIONS and (found := mention.match(text, position)):
        if _IS_SUBJECT.match(text, found.end()) or _is_decorator(found):
            break
        names.append(_name(found))
        gap = _AFTER_MENTION.match(text, found.end())
        position = gap.end() if gap else found.end()
    if not names:
        return [], text
    rest = text[position:]
    if opening and (interjection or not rest):
        rest = opening[0] + rest if rest.strip(".!?") else opening[0].rstrip(" ,") + rest
    return names, rest


def _without_inner(text: str, mention: re.Pattern[str], agent: re.Pattern[str]) -> str:
    """Drops the agent's mentions, as in "ok @bot stop"."""
    parts, position = [], 0
    for found in mention.finditer(text):
        if not found["bare"] and _is_agent(_name(found), agent):
            parts.append(text[position : found.start()].removesuffix(" "))
            position = found.end()
    return "".join([*parts, text[position:]])


def _is_decorator(found: re.Match[str]) -> bool:
    below = found.string[found.end() : found.end() + 20]
    return bool(
        found["handle"] and re.match(r"\n *(?:def|class|async def|public|private|export|fun|func) ", below)
    )


def _trailing(
    text: str, mention: re.Pattern[str], agent: re.Pattern[str], *, addressed: bool
) -> tuple[list[str], str]:
    names: list[str] = []
    head, closing = text, ""
    for found in reversed(list(mention.finditer(text, max(0, len(text) - _REACH)))):
        rest = head[found.end() :]
        if not _CLOSING.match(rest):
            break
        before, name = head[: found.start()], _name(found)
        near = before[-20:]
        if copied := _COPIED.search(near):
            names, head = (
                [name for name in [name, *names] if _is_agent(name, agent)],
                before[: -len(copied[0])],
            )
            return names, head.rstrip()
        certain = not found["bare"] and _is_agent(name, agent)
        set_off = near.rstrip(" ")[-1:] in ",.!?\n"
        typed = found["bare"] or found["handle"]
        is_object = _IS_PERSON_MEANT.search(near) or (typed and _IS_OBJECT.search(near))
        if not certain and (is_object or (addressed and not set_off and found["handle"])):
            if typed and "<" in text[found.end() :]:
                break
            return [], text  # with the rest of its list, as in "assign it to @ana @bo"
        if found["handle"] and not certain and near[-1:].isalpha():
            break
        names.insert(0, name)
        head, closing = (
            before.rstrip().removesuffix(","),
            closing or (rest if rest.strip(" .!?") else rest.strip()),
        )
    return names, head + closing if names else text
