"""The peers' own Python environment, made on first use."""

import sys
import sysconfig
from functools import cache
from pathlib import Path

from bench import ROOT
from turnout.devtools.toolchain.cache import cached
from turnout.devtools.toolchain.steps import announce, run_step
from turnout.domain.digest import digest

_REQUIREMENTS = Path(__file__).with_name("requirements.txt")


@cache
def peers_python() -> str:
    name = f"bench-peers-{digest([_REQUIREMENTS.read_text(), sys.prefix, sys.version], 8)}"
    return str(cached(name, _install) / "bin" / "python")


def _install(folder: Path) -> None:
    announce("Installing the benchmarks' peers, and fetching MiniLM from Hugging Face")
    python, failure = folder / "bin" / "python", "The benchmarks' peers could not be installed."
    run_step([sys.executable, "-m", "venv", folder], failure=failure)
    run_step([python, "-m", "pip", "install", "--requirement", _REQUIREMENTS], failure=failure)
    # Their packages come first, then this environment's: Quix Streams runs the very same core and Prolog.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    ours = sysconfig.get_path("purelib")
    (packages / "turnout.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
    run_step([python, "-m", "bench.peers.router"], failure="MiniLM could not be fetched.", cwd=ROOT)
