"""Hides credentials in text that is about to leave for a model.

Each pattern's repeats are bounded, or consume what they scan, so time grows linearly with the text.
"""

import re
from itertools import pairwise

MASK = "[secret]"

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:\s|\\[nr]|\[\.\.\.\]|[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version): [^\n]{0,80}+"
    r"|[A-Za-z0-9+/=]{1,15}+(?=\s{0,4}(?:\\n)?(?:-----END|\[\.\.\.\])))*+"
    r"(?:-----END [A-Z ]{0,50}-----)?"
)

_KNOWN_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?:sk-ant-|sk-proj-|[sr]k_live_|[sr]k_test_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-
          |dckr_pat_|pypi-AgE|AIza|GOCSPX-|ya29\.|hvs\.)[A-Za-z0-9_-]{8,}+
        | (?:sk-|hf_|npm_|gsk_|xai-|shpat_|dop_v1_)(?=[A-Za-z_-]{0,40}[0-9A-Z])[A-Za-z0-9_-]{20,}+
        | (?:AKIA|ASIA)[A-Z0-9]{16}
        | (?:eyJ|SG\.)[A-Za-z0-9_-]{10,}+(?:\.[A-Za-z0-9_-]++){0,4}
    )""",
    re.VERBOSE,
)

_NAME = (
    r"(?:pass(?:word|wd|phrase)|pwd|[_-]pass\b|secret|token(?!s|iz)|credential|api ?key|[_-]key\b|accountkey)"
)
_VALUE = r"""(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|\S++)"""

# The first group names the secret, and stays.
_INTRODUCED = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)",
        r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/|[?&](?:sig|signature|key)=)[^\s&]++",
        r"""(\b(?:authorization|cookie)["']?[ \t]{0,3}:[ \t]{0,3}["']?(?:(?:bearer|basic|token)[ ])?)"""
        r"""[^\s"';]++(?:;[ ]?[\w.-]{1,60}=[^\s"';]*+)*+""",
        r"(\bbearer[ ])(?=[a-z]{0,40}[0-9_-])[\w.~+/=-]{8,}+",
        rf"""({_NAME}[\w-]{{0,30}}+\\?["']?[ \t]{{0,20}}(?:=>|:=|[:=：])[ \t]{{0,20}}){_VALUE}""",
        rf"(--(?:password|token|secret|api-key)[ ]){_VALUE}",
        r"((?<!\S)(?:-u|--user)[ ][^\s:]{1,100}:)\S++",
        # "my password is hunter2", but not "the password is wrong."
        rf"({_NAME}[ ](?:is[ ]|to[ ])?)(?=[a-z]{{0,40}}[0-9@#$%*])\S{{6,}}+",
    )
)

_LONG_RUN = re.compile(r"[A-Za-z0-9+/_=-]{32,}+")


def mask_secrets(text: str) -> str:
    text = _KNOWN_TOKEN.sub(MASK, _PRIVATE_KEY.sub(f"{MASK} ", text))
    for pattern in _INTRODUCED:
        text = pattern.sub(rf"\1{MASK}", text)
    return _LONG_RUN.sub(lambda run: MASK if _looks_random(run[0]) else run[0], text)


def _looks_random(run: str) -> bool:
    """Names and paths keep to one case for whole words; a key changes every other character or so."""
    changes = sum(a.islower() != b.islower() for a, b in pairwise(run))
    return any(map(str.isupper, run)) and any(map(str.isdigit, run)) and changes >= 0.36 * len(run)
