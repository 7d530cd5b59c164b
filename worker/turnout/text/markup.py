"""Removes chat markup from prose: emphasis, links, emoji codes, struck-out text and comments."""

from __future__ import annotations

import re

import emoji

from turnout.text.code import outside_code
from turnout.text.rich_text import decode_entities

# A joiner stays after a letter outside ASCII or an emoji, where it is part of the spelling.
_INVISIBLE = re.compile(
    r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff🏻-🏿]|(?<![^\x00-\x7f])[\u200c\u200d]+"
)
# Slack's names that the emoji library lacks.
_ALIASES = {
    "octagonal_sign": "🛑",
    "simple_smile": "🙂",
    "face_palm": "🤦",
    "large_green_circle": "🟢",
    "large_yellow_circle": "🟡",
    "the_horns": "🤘",
    "thumbsup_all": "👍",
    "plus1": "👍",
    "minus1": "👎",
}
_EMOJI = re.compile(
    r"(?:(?<![A-Za-z0-9:])|(?=:[+-]1:))(?>(?::[\w+-]{1,50}:){1,50})(?![A-Za-z0-9])|<a?(:\w{1,50}:)\d{1,25}>",
    re.ASCII,
)
_SKIN_TONE = re.compile(r"^skin-tone-\d$|_tone\d$|_(?:medium[_-])?(?:light|medium|dark)_skin_tone$")
_REMOVED = re.compile(
    r"<!--(?:(?!<!--).)*?--> ?"
    r"|<(s|del|strike)>[^<>]*</\1> ?"
    r"|(?<![\w~])~~(?![\s~])[^~\n]+(?<!\s)~~(?!~) ?"
    r"|(?<!\S)~(?![\s~/.\d])[^~\n]+(?<![\s(])~(?![\w~/]) ?"
    r"|!\[[^\[\]\n]*\]\([^()\s]*\) ?",
    re.S,
)
_LINK = re.compile(
    r"<(?P<url>(?:https?://|mailto:|tel:)[^\s<>|]+)(?:\|(?P<label>[^<>\n]*))?>"
    r"|(?<![\w\]])\[(?P<title>[^\[\]\n]+)\]\((?P<target>(?:https?://|mailto:|tg://)[^()\s]+)\)"
    r"|<a href=\"[^\"<>]*\">(?P<anchor>[^<>]*)</a>"
    r"|<#\w{1,25}\|(?P<channel>[^<>\n]+)>"
)
_STYLED = re.compile(r"<(b|i|u|em|strong)>((?:[^<>]|</?(?!\1>)(?:b|i|u|em|strong)>){0,2000}?)</\1>")
_BREAK = re.compile(r"(?<! )<br ?/?>")
_EMPHASIS = re.compile(
    r"(?<![^\s(\"'“¿¡])(?:(\*{1,3})(?![\s,/.)])([^*\n]+)(?<![\s/(.,])(?:\1)|(\*{1,3})(\w[^*\n]*[.,])\3"
    r"|(?!__\w+__)(_{1,3})(?![\s_])((?:[^_\n]|(?<=[^\W_])_(?=[^\W_])){1,300})(?<!\s)\5|\|\|(?!\s)([^|\n]+)\|\|)"
    r"(?=[.,:;!?)\"'”]{0,5}(?:\s|\Z))"
)
_WHOLE = re.compile(r"(\*{1,3}|_{1,3})(?![\s*_])((?:(?!\1).)+)(?<!\s)\1|`+([^\W\d_]+[.!]*)`+", re.S)
_MARKED = re.compile(r"[<&*_~:|]|\]\(")


def plain_characters(text: str) -> str:
    """With one kind of line end and space, and no invisible characters or skin tones."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = _INVISIBLE.sub("", text).replace("\xa0", " ").replace("\u202f", " ")
    return text.strip()


def without_markup(text: str) -> str:
    if whole := _WHOLE.fullmatch(text):
        text = whole[2] or whole[3]
    return outside_code(_prose, text).strip() if _MARKED.search(text) else text


def _prose(text: str) -> str:
    if not _MARKED.search(text):
        return text
    text = _LINK.sub(_link, _REMOVED.sub("", text))
    if "<" in text:
        text = _BREAK.sub("\n", _STYLED.sub(r"\2", text))
    text = _EMPHASIS.sub(lambda found: found[2] or found[4] or found[6] or found[7], text)
    return decode_entities(_EMOJI.sub(_emoji, text))


def _link(found: re.Match[str]) -> str:
    if (found["target"] or "").startswith("tg://"):
        return f"<at>{found['title']}</at>"
    if found["channel"]:
        return f"#{found['channel']}"
    return found["label"] or found["url"] or found["title"] or found["anchor"] or ""


def _emoji(found: re.Match[str]) -> str:
    codes = (found[1] or found[0])[1:-1].split("::")
    return "".join(_character(name) for code in codes if (name := _SKIN_TONE.sub("", code)))


def _character(name: str) -> str:
    for spelling in (name, name.lower().replace("-", "_")):
        character = _ALIASES.get(spelling) or emoji.emojize(f":{spelling}:", language="alias")
        if not character.startswith(":"):
            return character
    return f":{name}:"
