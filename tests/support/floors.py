"""Prints a constraints file that pins each library that users install to the oldest version declared."""

import re
import tomllib
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    extras = [group for name, group in project["optional-dependencies"].items() if name != "dev"]
    for requirement in (each for group in (project["dependencies"], *extras) for each in group):
        if floor := re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", requirement):
            print(f"{floor[1]}=={floor[2]}")
