"""Debian's packages, unpacked into a folder. This needs no root and changes nothing on the machine."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from turnout.devtools.toolchain.steps import run_step


@contextmanager
def private_apt():
    """A scratch folder, and the options that give apt package lists of its own there."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        options = ["-o", f"Dir::State::Lists={scratch / 'lists'}", "-o", f"Dir::Cache={scratch}"]
        for folder in ("lists", "archives"):
            (scratch / folder / "partial").mkdir(parents=True)
        run_step(["apt-get", *options, "update"], failure="Cannot get apt's package lists.")
        yield scratch, options


def unpack_with_dependencies(packages, folder):
    """Whatever `apt-get install` would add to this machine."""
    with private_apt() as (scratch, options):
        download = ["install", "--download-only", "--reinstall", "--no-install-recommends", "--yes"]
        run_step(
            ["apt-get", *options, "-o", "Debug::NoLocking=1", *download, *packages],
            failure=f"Cannot download {', '.join(packages)}.",
        )
        for archive in scratch.glob("archives/*.deb"):
            run_step(
                ["dpkg-deb", "--extract", str(archive), str(folder)], failure=f"Cannot unpack {archive}."
            )
