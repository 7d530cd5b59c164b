"""Finds who spoke and what they said, in a plain turn or in Anthropic's or OpenAI's message format."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from turnout.domain.kinds import Role
from turnout.errors import BadTurn
from turnout.formats.decoding import kind_of, valid_unicode

_ROLE_OF_NAME: Mapping[str, Role] = {
    "": "user",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_TOOL_BLOCK_ENDINGS = ("tool_use", "tool_result", "_call", "_call_output")


def read_role_and_text(fields: Mapping[str, Any]) -> tuple[Role, str]:
    """A message that holds only tool traffic is a tool turn, whichever role carried it."""
    role = _read_role(fields.get("role"))
    text, content = fields.get("text"), fields.get("content")
    if isinstance(text, str) and (text or content is None):
        return role, valid_unicode(text)
    if isinstance(content, str) and not text:
        return role, valid_unicode(content)
    if role in ("system", "tool"):
        return role, ""
    if text is not None and not isinstance(text, str):
        raise BadTurn("bad_field", f"`text` must be a string, not {kind_of(text)}.")
    if content is not None:
        return _read_blocks(role, content)
    if role == "assistant" and (fields.get("tool_calls") or fields.get("function_call")):
        return "tool", ""
    raise BadTurn("no_text", "The turn has no `text` or `content`. Put what was said in `text`.")


def _read_role(value: object) -> Role:
    if value is None:
        return "user"
    if isinstance(value, str) and (role := _ROLE_OF_NAME.get(value.strip().lower())):
        return role
    raise BadTurn("unknown_role", "`role` must be user, assistant, system or tool.")


def _read_blocks(role: Role, content: object) -> tuple[Role, str]:
    blocks = [content] if isinstance(content, Mapping) else content
    if not isinstance(blocks, (list, tuple)):
        raise BadTurn("bad_field", f"`content` must be a string or a list of blocks, not {kind_of(content)}.")
    text = "\n".join(said for said in map(_block_text, blocks) if said)
    if not text.strip() and any(map(_is_tool_block, blocks)):
        return "tool", ""
    return role, valid_unicode(text)


def _block_text(block: object) -> str:
    """Empty for an image, a thought, a tool's input or output, and any kind yet to be invented."""
    if isinstance(block, str):
        return block
    if isinstance(block, Mapping):
        kind, text = block.get("type", "text"), block.get("text")
        if isinstance(kind, str) and kind not in _TEXT_BLOCKS:
            return ""
        if isinstance(text, Mapping):  # OpenAI's Assistants API
            text = text.get("value")
        if isinstance(text, str):
            return text
    raise BadTurn("bad_field", 'Each block of `content` must be like {"type": "text", "text": "..."}.')


def _is_tool_block(block: object) -> bool:
    kind = block.get("type") if isinstance(block, Mapping) else None
    return isinstance(kind, str) and kind.endswith(_TOOL_BLOCK_ENDINGS)
