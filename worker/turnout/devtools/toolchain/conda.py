"""Packages from conda-forge, installed without conda."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from turnout.devtools.toolchain.cache import cached
from turnout.devtools.toolchain.steps import announce
from turnout.errors import TurnoutError
from turnout.resources import cache_dir

CHANNEL = "conda-forge"


def ensure_package(name: str, version: str, *, otherwise: str = "", alone: bool = False) -> Path:
    """Return a prefix that holds the package and, unless `alone`, its dependencies.

    `otherwise` is a sentence on how to do without conda-forge, shown if the download fails.
    """

    def fill(prefix: Path) -> None:
        announce(f"Downloading {name} {version} from {CHANNEL} into {prefix}")
        try:
            _install(name, version, prefix, alone)
        except Exception as error:  # rattler's errors have no common base
            raise TurnoutError(
                f"Cannot get {name} {version} from {CHANNEL}. Check the network and try again; behind "
                f"a proxy, set HTTPS_PROXY, and SSL_CERT_FILE for its certificate. {otherwise}".rstrip()
                + f"\n\n  {error}"
            ) from error

    return cached(f"{name}-{version}", fill)


def _install(name: str, version: str, prefix: Path, alone: bool) -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        # In the caller's own thread, Ctrl-C ends the download at once.
        asyncio.run(_solve_and_link(name, version, prefix, alone))
    else:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(_install, name, version, prefix, alone).result()


async def _solve_and_link(name: str, version: str, prefix: Path, alone: bool) -> None:
    import rattler  # a large extension that only a first set-up needs

    downloads = cache_dir() / "conda"
    records = await rattler.solve(
        [CHANNEL],
        [f"{name}={version}"],
        gateway=rattler.Gateway(cache_dir=downloads / "repodata", show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    if alone:
        records = [record for record in records if record.name.normalized == name]
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=True)
