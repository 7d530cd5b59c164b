"""Cuts text into tokens. Each keeps the space before it, so joining a run of them gives the text back."""

from __future__ import annotations

import re

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e00-\u0e7f\u00ad\u200b-\u200d\u2060"
_RUN = rf"(?>(?:[^\W{_UNSPACED}]++|[{_MARKS}])+)"

ATTACHMENT = re.compile(r"\[Image\ \#\d{1,3}\]|@(?:workspace|[Cc]odebase)(?!\S)")
"""What an editor puts beside the user's words, in place of a picture or a scope."""

_TOKEN = re.compile(
    rf"""[^\S\n]*+(?:
        [A-Za-z]++(?=[ ,\n]|\Z)                                     # the common case, first
      | \n\s*+(?:(?:[-*•]|\d\d?[.)])(?=\ ))?                        # a line break, with any list marker
      | \A\d[.)](?=\ [^\n]++\n)                                    # a list's first marker
      | {ATTACHMENT.pattern}
      | https?://[^\s{_UNSPACED}]++
      | `[^`\n]{{1,300}}+` | "[^"\n]{{1,300}}+" | “[^“”\n]{{1,300}}+” | 「[^「」\n]{{1,300}}+」
      | «[^«»\n]{{1,300}}+» | (?<!\w)['‘](?>(?:[^'‘’\n]|(?<=\w)['’](?=\w)){{1,300}})['’](?!\w)
      | (?:(?<!\w)[@~./\\]{{1,4}})?{_RUN}(?>(?:(?:[-.'’@]|:?[/\\][.@]{{0,2}}[/\\]?){_RUN})*)/?
      | [.?!。？！…]++
      | \S
    )""",
    re.VERBOSE,
)
_EXTENSIONS = (
    "py|pyi|ipynb|js|jsx|mjs|cjs|ts|tsx|vue|svelte|astro|java|kt|kts|scala|go|rs|c|h|cc|cpp|hpp|cs|swift|rb|php|dart|"
    "lua|pl|r|ex|exs|sh|ps1|bat|sql|html|css|scss|md|mdx|mdc|rst|txt|json|jsonl|yaml|yml|toml|ini|cfg|conf|xml|csv|"
    "lock|env|tf|proto|gradle|prisma|graphql|log|svg|png|jpg|pdf"
)
_PATH = re.compile(
    rf"""(?: [^\s]*\.(?:{_EXTENSIONS})                  # app.py
           | (?:~|\.\.?|[a-z]:)[/\\][^\s]*              # ./run, ~/notes, C:\work
           | \.[a-z][\w.-]{{2,}}(?:/[^\s]*)?            # .gitignore
           | /[^\s/]+/[^\s]*                            # /etc/hosts
           | [^\s/]*[a-z][^\s/]*/(?:[^\s/]+/[^\s]*)?    # docs/, src/lib/util
           | (?:src|lib|app|docs?|tests?|pkg|cmd|scripts|packages|components|public|config)/[^\s]+
           | dockerfile | makefile )""",
    re.VERBOSE | re.IGNORECASE,
)
_NOT_PATHS = frozenset(
    {"node.js", "next.js", "vue.js", "react.js", "three.js", "nuxt.js", ".net", "console.log"}
)
_MAX_PATH_CHARS = 260


def tokenize(text: str) -> list[str]:
    return _TOKEN.findall(text.rstrip())


def as_path(token: str) -> str | None:
    """The file or folder that a token names, without its quotes or `@`."""
    bare = token.strip().strip("`\"'“”‘’")
    name = bare.removeprefix("@")
    if len(name) > _MAX_PATH_CHARS or "://" in name or name.lower() in _NOT_PATHS:
        return None
    mentioned = bare.startswith("@") and "/" in name and " " not in name
    return name if mentioned or _PATH.fullmatch(name) else None
