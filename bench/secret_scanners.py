"""Compares the masker with two secret scanners: `python -m bench.secret_scanners TURNS.jsonl`.

Needs `gitleaks` and `detect-secrets` on the PATH. A scanner gets credit for any finding in a text.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.text.secret_forms import HELD_OUT
from turnout.text.secrets import mask_secrets

_GITLEAKS = "gitleaks dir . --exit-code 0 --no-banner --report-format json --report-path -"
_DETECT_SECRETS = "detect-secrets --cores 1 scan --all-files --no-verify ."


def flagged(texts: Sequence[str]) -> dict[str, set[int]]:
    """For each scanner, the places of the texts in which it finds something."""
    with TemporaryDirectory() as folder:
        for at, text in enumerate(texts):
            # In a file that is not configuration, detect-secrets passes over a value with no quotes.
            Path(folder, f"{at}.cnf").write_text(text, encoding="utf-8", errors="replace")
        gitleaks, detect_secrets = (
            json.loads(subprocess.run(command.split(), cwd=folder, capture_output=True, check=True).stdout)
            for command in (_GITLEAKS, _DETECT_SECRETS)
        )
    return {
        "gitleaks": {int(Path(finding["File"]).stem) for finding in gitleaks},
        "detect-secrets": {int(Path(name).stem) for name in detect_secrets["results"]},
    }


def main(path: str) -> None:
    with Path(path).open(encoding="utf-8") as lines:
        turns = [turn["text"] for turn in map(json.loads, lines) if "label" in turn]
    forms = [template % secret for template, secret in HELD_OUT]
    found, alarms = flagged(forms), flagged(turns)
    found["Turnout"] = {at for at, form in enumerate(forms) if HELD_OUT[at][1] not in mask_secrets(form)}
    alarms["Turnout"] = {at for at, turn in enumerate(turns) if mask_secrets(turn) != turn}
    for table in found, alarms:
        table["all three"] = set().union(*table.values())
    for name, places in found.items():
        missed = len(forms) - len(places)
        print(f"{name}: misses {missed} of {len(forms)}, flags {len(alarms[name])} of {len(turns):,} turns")


if __name__ == "__main__":
    main(sys.argv[1])
