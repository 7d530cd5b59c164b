"""The `turnout` program."""

import sys


def main() -> None:
    match sys.argv[1:]:
        case ["hook"] | ["hook", "--refuse-edits"] if not sys.stdin.isatty():
            # Every prompt waits for this, and loading click would add half as much again.
            from turnout.integrations.claude_code.hook import Hook

            Hook(refuse_edits="--refuse-edits" in sys.argv).run()
        case _:
            from turnout import cli

            cli.main(prog_name="turnout")


if __name__ == "__main__":
    main()
