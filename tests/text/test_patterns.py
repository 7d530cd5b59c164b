import re
from pathlib import Path

import turnout

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_has_a_possessive_group():
    """Python before 3.11.5, as in Debian 12, matches those wrongly. An atomic group does the same job."""
    files = Path(turnout.__file__).parent.rglob("*.py")
    assert [file.name for file in files if POSSESSIVE_GROUP.search(file.read_text(encoding="utf-8"))] == []
