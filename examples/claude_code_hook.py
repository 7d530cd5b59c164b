"""A Claude Code hook that puts each prompt on Turnout's topic. To have Claude hear the verdict, use
`turnout hook` instead. In .claude/settings.json:

    {"hooks": {"UserPromptSubmit": [{"hooks": [
        {"type": "command", "async": true,
         "command": "/path/to/.venv/bin/python /path/to/claude_code_hook.py"}
    ]}]}}

`async` keeps the prompt from waiting for the broker. It prints nothing, since a hook's output joins the
prompt, and never exits with 2, which would block it.
"""

import json
import os
import subprocess
import sys

from turnout.integrations.claude_code.events import prompt_turn

PATIENCE = 20


def main() -> None:
    turn = prompt_turn(json.load(sys.stdin.buffer))
    if turn is None:
        return
    # `turnout send` finds the broker and the login in the project's turnout.toml, or in TURNOUT_ variables.
    # -P keeps the project's own files off Python's import path.
    command = [sys.executable, "-P", "-m", "turnout", "send", "-"]
    try:
        subprocess.run(
            command,
            cwd=os.environ.get("CLAUDE_PROJECT_DIR") or None,
            input=json.dumps(turn),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=True,
        )
    except subprocess.CalledProcessError as error:
        sys.exit(f"The prompt was not sent to Turnout. {error.stderr.strip()}")
    except subprocess.TimeoutExpired:
        sys.exit("The prompt may not have reached Turnout: the broker did not answer in time.")


if __name__ == "__main__":
    main()
