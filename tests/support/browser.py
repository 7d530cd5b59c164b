"""A real Chromium: the machine's own, or else Debian's, unpacked into the cache."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.debian import unpack_with_dependencies
from turnout.devtools.toolchain.cache import cached

_PACKAGE = "chromium-headless-shell"
_NAMES = (
    _PACKAGE,
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
# No name resolves, so the browser can reach nothing but the test's own servers.
_FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-gpu"]


@contextmanager
def chromium():
    program, variables = _find()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS, env=os.environ | variables)
        try:
            yield browser
        finally:
            browser.close()


def _find():
    """The program, and the variables that it needs."""
    if found := next(filter(None, map(shutil.which, _NAMES)), None):
        return found, {}
    assert shutil.which("apt-get"), "The page's tests need Chromium or Chrome. Put it on PATH."
    folder = cached(_PACKAGE, _unpack)
    libraries = [*folder.glob("usr/lib/*-linux-*"), *folder.glob("lib/*-linux-*")]
    libraries += folder.glob("usr/lib/*-linux-*/pulseaudio")
    return folder / "usr" / "lib" / "chromium" / _PACKAGE, {
        "LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries)),
        "FONTCONFIG_FILE": str(folder / "fonts.conf"),
    }


def _unpack(folder):
    unpack_with_dependencies([_PACKAGE, "fonts-dejavu-core"], folder)
    places = f"<dir>{folder}/usr/share/fonts</dir><cachedir>{folder}/font-cache</cachedir>"
    (folder / "fonts.conf").write_text(f"<fontconfig>{places}</fontconfig>")
