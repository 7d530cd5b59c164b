"""Turns a message that a client sent as HTML, or with its brackets escaped, into the text that was typed."""

from __future__ import annotations

import html
import re

_TAG = re.compile(r"<(?P<end>/?)(?P<name>[a-zA-Z][\w-]{0,20}|o:p)(?P<attributes>(?:\s[^<>]{0,1000})?)/?>")
_BLOCK = frozenset({"p", "div", "li", "ul", "ol", "html", "body", "hr", "h1", "h2", "h3"})
_DROPPED = frozenset({"blockquote", "mx-reply", "s", "del", "strike", "head", "attachment"})
_INLINE = frozenset({"span", "font", "b", "strong", "i", "em", "u", "a", "img", "emoji", "o:p", "meta"})
_REPLACED = {"br": "\n", "code": "`", "pre": "\n```\n", "codeblock": "\n```\n"}
_KNOWN = _BLOCK | _DROPPED | _INLINE | {*_REPLACED, "at"}
# Signs of a page's source, as against what a mail or chat client writes.
_SOURCE = re.compile(
    r"=\{|\s(?:className|on[a-zA-Z]+|v-\w+)=|\sclass=(?![\"']?(?:gmail|Mso|WordSection|moz-|elementToProof|language-))"
)
_EMOJI_ALT = re.compile(r"\salt=\"([^\x00-\x7f]{1,12})\"")
_ENTITY = re.compile(
    r"&(?:amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|hellip|[mn]dash|#\d{2,6}|#x[0-9a-fA-F]{2,5});"
)
# Slack escapes every bracket but those of its own mentions and links.
_SLACK_TOKEN = re.compile(r"<(?:[@#!]|https?:|mailto:)[^<>]{1,2000}>|</?at\b[^<>]{0,100}>")


def from_rich_text(text: str) -> str:
    if text.startswith("<") and _is_message(text):
        return decode_entities(_from_html(text)).strip()
    return decode_entities(text) if "&" in text and _is_escaped(text) else text


def _is_escaped(text: str) -> bool:
    """An entity alone in backticks is being talked about."""
    bare = re.search("[<>&]", _SLACK_TOKEN.sub("", _ENTITY.sub("", text)))
    return not bare and not re.search(r"`&(?!lt|gt|amp)#?\w{2,6};`", text)


def decode_entities(text: str) -> str:
    # Not html.unescape on the whole, which reads the "&copy" of a query string as "©".
    return _ENTITY.sub(lambda found: html.unescape(found[0]).replace("\xa0", " "), text)


def _is_message(text: str) -> bool:
    tags = list(_TAG.finditer(text))
    if not tags or tags[0].start() or not any(tag["end"] for tag in tags):
        return False
    first = tags[0]["name"].lower()
    whole = tags[-1].end() == len(text) and first != "at"
    return (whole or first in ("blockquote", "mx-reply")) and all(
        tag["name"].lower() in _KNOWN and not _SOURCE.search(tag["attributes"]) for tag in tags
    )


def _from_html(text: str) -> str:
    parts, position, dropped, in_pre = [""], 0, 0, False
    for tag in _TAG.finditer(text):
        if not dropped and tag.start() > position:
            parts.append(text[position : tag.start()])
        position, name = tag.end(), tag["name"].lower()
        if "gmail_signature" in tag["attributes"]:
            return "".join(parts)
        if name in _DROPPED:
            dropped = max(0, dropped + (-1 if tag["end"] else 1))
        elif dropped or (in_pre and name == "code"):
            continue
        elif name in _REPLACED:
            parts.append(_REPLACED[name])
            in_pre ^= name in ("pre", "codeblock")
        elif name in _BLOCK and not parts[-1].endswith("\n"):
            parts.append("\n")
        elif name == "at":
            parts.append(tag[0])
        elif "schema.skype.com/Mention" in tag["attributes"]:
            parts.append("@")
        elif alt := _EMOJI_ALT.search(tag["attributes"]):
            parts.append(alt[1])
    return "".join([*parts, text[position:]])
