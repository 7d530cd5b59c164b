"""AsyncAPI's own JSON Schema, from the package that its makers publish, which is on npm alone."""

import json
import os
import shutil
import tarfile

from turnout.devtools.toolchain.cache import cached
from turnout.devtools.toolchain.conda import ensure_package
from turnout.devtools.toolchain.steps import run_step

VERSION = "6.11.1"


def asyncapi_schema():
    folder = cached(f"asyncapi-specs-{VERSION}", _download)
    with tarfile.open(next(folder.glob("*.tgz"))) as package:
        return json.load(package.extractfile("package/schemas/3.0.0-without-$id.json"))


def _download(folder):
    path = os.environ["PATH"]
    if not shutil.which("npm"):
        path = f"{ensure_package('nodejs', '22') / 'bin'}{os.pathsep}{path}"
    run_step(
        ["npm", "pack", "--ignore-scripts", f"@asyncapi/specs@{VERSION}"],
        cwd=folder,
        env={**os.environ, "PATH": path},
        failure="Cannot get @asyncapi/specs with npm. Check the network and try again.",
    )
