"""SWI-Prolog, and janus-swi compiled against it."""

import importlib
import importlib.util
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from turnout.devtools.toolchain.cache import locked
from turnout.devtools.toolchain.conda import ensure_package
from turnout.devtools.toolchain.steps import announce, probe, run_step
from turnout.errors import TurnoutError

SWIPL_VERSION = "9.2.9"
JANUS = "janus-swi==1.5.3"

# Another installation's home folder makes libswipl abort the whole process.
_HOME_VARIABLES = ("SWI_HOME_DIR", "SWIPL")
_JANUS_CHECK = "import janus_swi; janus_swi.query_once('use_module(library(snowball))')"


def ensure_swipl() -> Path:
    """Return the path of the `swipl` program in the cache."""
    prefix = ensure_package(
        "swi-prolog",
        SWIPL_VERSION,
        otherwise="Or install SWI-Prolog 9.1.12 or later yourself, then `pip install janus-swi`.",
    )
    return prefix / "bin" / "swipl"


def ensure_prolog() -> None:
    """Make `import janus_swi` work in this Python environment. One that works already is left alone."""
    if _janus_works(os.environ):
        return
    swipl = ensure_swipl()
    clean = {name: value for name, value in os.environ.items() if name not in _HOME_VARIABLES}
    with locked("janus-swi"):
        if not _janus_works(clean):
            _build_janus(swipl, clean)
    importlib.invalidate_caches()
    if misleading := [name for name in _HOME_VARIABLES if name in os.environ]:
        advice = f"Unset {' and '.join(misleading)}, which may point at another SWI-Prolog."
    else:
        advice = f"Delete {swipl.parent.parent} and run `turnout setup` again."
    run_step([sys.executable, "-c", _JANUS_CHECK], failure=f"janus-swi is built but does not start. {advice}")


def _janus_works(env: Mapping[str, str]) -> bool:
    # A broken build can abort its process, so it is tried in another.
    return probe([sys.executable, "-c", _JANUS_CHECK], env) is not None


def _build_janus(swipl: Path, env: Mapping[str, str]) -> None:
    _require_build_tools()
    installer = _installer()
    announce(f"Building {JANUS} against SWI-Prolog {SWIPL_VERSION}")
    run_step(
        [*installer, JANUS],
        env={**env, "SWIPL": str(swipl)},
        failure=f"Cannot build {JANUS}. It needs the package index and the right to install in {sys.prefix}.",
    )


def _require_build_tools() -> None:
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")[0]
    if not shutil.which(compiler):
        raise TurnoutError(
            f"janus-swi has to be compiled, and the C compiler `{compiler}` is not on PATH. Install it "
            "(Debian and Ubuntu: `apt install build-essential`; Fedora: `dnf install gcc`), "
            "or set CC to the one you have."
        )
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise TurnoutError(
            "janus-swi has to be compiled, and Python's header files are missing. Install them "
            "(Debian and Ubuntu: `apt install python3-dev`; Fedora: `dnf install python3-devel`)."
        )


def _installer() -> list[str]:
    # The build records libswipl's path, so a wheel cached for another prefix must not be reused.
    if importlib.util.find_spec("pip"):
        pip = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check"]
        return [*pip, "--no-cache-dir", "--force-reinstall", "--no-deps"]
    if uv := os.environ.get("UV") or shutil.which("uv"):
        return [uv, "pip", "install", "--python", sys.executable, "--no-cache", "--reinstall", "--no-deps"]
    raise TurnoutError(
        "janus-swi has to be installed, and this environment has neither pip nor uv. "
        f"Put uv on PATH, or run `{sys.executable} -m ensurepip`."
    )
