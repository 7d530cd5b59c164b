import importlib.util
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from turnout.cli.upkeep.setup import command as setup_command
from turnout.devtools import toolchain
from turnout.devtools.toolchain import prolog
from turnout.devtools.toolchain.cache import cached
from turnout.devtools.toolchain.java import ensure_java, ensure_maven
from turnout.errors import TurnoutError


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TURNOUT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def put_first_on_path(folder, monkeypatch, name, script):
    program = folder / name
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return program


def pretend_downloaded(cache, name):
    (cache / name).mkdir(parents=True)
    (cache / name / ".complete").touch()
    return cache / name


def test_set_ups_at_the_same_time_download_once(empty_cache, monkeypatch):
    someone_waits = threading.Event()
    monkeypatch.setattr("turnout.devtools.toolchain.cache.announce", lambda _: someone_waits.set())
    downloads = []

    def download(folder):
        downloads.append(folder)
        assert someone_waits.wait(30)

    with ThreadPoolExecutor(2) as threads:
        folders = list(threads.map(lambda _: cached("tool", download), range(2)))

    assert folders == [empty_cache / "tool"] * 2
    assert downloads == [empty_cache / "tool"]


def test_an_interrupted_download_is_begun_afresh(empty_cache):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("tool", interrupted)
    folder = cached("tool", lambda folder: (folder / "whole").touch())

    assert (folder / "whole").exists()
    assert not (folder / "half").exists()


def test_a_cache_that_cannot_be_written_says_how_to_move_it(empty_cache):
    empty_cache.touch()
    with pytest.raises(TurnoutError, match="Set TURNOUT_CACHE_DIR"):
        toolchain.ensure_swipl()


def test_swipl_is_new_enough_for_janus():
    goal = "current_prolog_flag(version, V), write(V)"
    assert int(subprocess.check_output([toolchain.ensure_swipl(), "-g", goal, "-t", "halt"])) >= 90112


def test_a_java_that_is_too_old_is_passed_over(tmp_path, empty_cache, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    downloaded = pretend_downloaded(empty_cache, "openjdk-21") / "lib" / "jvm"

    for version, home in [("1.8", downloaded), ("11", downloaded), ("17", Path("/own"))]:
        settings = f"echo '  java.home = /own\n  java.specification.version = {version}' >&2"
        put_first_on_path(tmp_path, monkeypatch, "java", settings)
        assert ensure_java().home == home


def test_a_maven_that_is_too_old_is_passed_over(tmp_path, monkeypatch):
    java = ensure_java()
    monkeypatch.setenv("TURNOUT_CACHE_DIR", str(tmp_path))
    downloaded = pretend_downloaded(tmp_path, "maven-3.9") / "bin" / "mvn"

    for version, program in [("3.5.4", downloaded), ("3.10.0", tmp_path / "mvn")]:
        put_first_on_path(tmp_path, monkeypatch, "mvn", f"echo Apache Maven {version}")
        assert ensure_maven(java) == program


def test_a_failed_kafka_download_gives_mavens_reason_and_is_not_kept(tmp_path, monkeypatch):
    java = ensure_java()
    maven = ensure_maven(java)
    monkeypatch.setenv("JAVA_HOME", str(java.home))
    monkeypatch.setenv("TURNOUT_CACHE_DIR", str(tmp_path / "cache"))
    put_first_on_path(tmp_path, monkeypatch, "mvn", f'exec "{maven}" --offline "$@"')

    with pytest.raises(TurnoutError, match=r"(?s)Cannot get Apache Kafka.*settings\.xml.*offline mode"):
        toolchain.ensure_kafka()
    assert not list(tmp_path.glob("cache/*/.complete"))


def test_a_missing_compiler_is_named_before_the_build(monkeypatch):
    monkeypatch.setattr(prolog, "_janus_works", lambda env: False)
    monkeypatch.setenv("CC", "no-such-compiler -O2")

    with pytest.raises(TurnoutError, match=r"`no-such-compiler` is not on PATH.*build-essential"):
        toolchain.ensure_prolog()


def test_without_pip_uv_builds_janus_against_the_cached_prolog(tmp_path, monkeypatch):
    swipl = toolchain.ensure_swipl()
    monkeypatch.setattr(prolog, "_janus_works", lambda env: False)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    monkeypatch.delenv("UV", raising=False)
    put_first_on_path(tmp_path, monkeypatch, "uv", f'echo "$SWIPL $*" > "{tmp_path}/call"')

    toolchain.ensure_prolog()

    call = (tmp_path / "call").read_text()
    assert call.startswith(f"{swipl} pip install --python {sys.executable} --no-cache")


def test_setting_up_only_a_prolog_that_works_downloads_nothing(empty_cache):
    result = CliRunner().invoke(setup_command, ["--only", "prolog"])

    assert (result.exit_code, result.output) == (0, "Prolog is ready.\n")
    assert not empty_cache.exists()
