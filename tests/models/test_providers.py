import os
import subprocess
import sys

import pytest

from turnout.devtools.broker import free_port
from turnout.errors import ConfigError
from turnout.models.client import connect
from turnout.settings import Settings


@pytest.fixture(autouse=True)
def no_cloud_account(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("AWS_", "GOOGLE_", "CLOUD_ML_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


async def one_call(api, claude):
    assert api.calls == []
    assert (await claude.rewrite("fix the login", ())).normalization == "rewritten"
    return api.calls[0]


def test_with_no_provider_the_sdk_is_not_even_imported():
    program = (
        "import sys; from turnout.models.client import connect; from turnout.settings import Settings;"
        "print(connect(Settings()), 'anthropic' in sys.modules)"
    )
    blank = os.environ | {"ANTHROPIC_API_KEY": "", "ANTHROPIC_BASE_URL": ""}
    assert subprocess.check_output([sys.executable, "-c", program], env=blank, text=True) == "None False\n"


def test_off_beats_the_sdks_variables(api):
    assert connect(Settings(provider="off")) is None


async def test_a_key_may_end_in_a_line_break(api, claude_with, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mounted-key\n")
    call = await one_call(api, claude_with())
    assert call.path == "/v1/messages"
    assert "mounted-key" in call.headers.get("x-api-key", "") + call.headers.get("authorization", "")


@pytest.mark.parametrize(("variable", "header"), [("wrkspc_01\n", "wrkspc_01"), ("", None)])
async def test_a_key_that_spans_workspaces_names_one(api, claude_with, monkeypatch, variable, header):
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", variable)
    assert (await one_call(api, claude_with())).headers.get("anthropic-workspace-id") == header


async def test_a_compatible_server_needs_no_key(api, claude_with, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert (await one_call(api, claude_with(normalizer_model="local"))).body["model"] == "local"


async def test_a_server_that_is_not_there_is_a_passthrough(claude_with, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{free_port()}")
    assert (await claude_with().rewrite("fix the login", ())).normalization == "passthrough:error"


async def test_bedrock_calls_are_signed(api, claude_with, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", api.url)
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    call = await one_call(api, claude_with(provider="bedrock"))
    assert call.path == "/model/global.anthropic.claude-haiku-5-5/invoke"
    assert call.headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=dummy/")


async def test_vertex_calls_name_the_project_and_region(api, claude_with, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_VERTEX_BASE_URL", api.url)
    monkeypatch.setenv("ANTHROPIC_VERTEX_PROJECT_ID", "shop")
    monkeypatch.setenv("CLOUD_ML_REGION", "eu")
    call = await one_call(api, claude_with(provider="vertex", vertex_access_token="dummy"))
    assert call.path == "/projects/shop/locations/eu/publishers/anthropic/models/claude-haiku-5-5:rawPredict"
    assert call.headers["authorization"] == "Bearer dummy"


@pytest.mark.parametrize(
    ("provider", "variables", "advice"),
    [
        ("bedrock", {}, "AWS_REGION"),
        ("vertex", {}, "CLOUD_ML_REGION"),
        ("vertex", {"CLOUD_ML_REGION": "eu"}, "ANTHROPIC_VERTEX_PROJECT_ID"),
        ("auto", {"ANTHROPIC_BASE_URL": "localhost:8080"}, "should start with http"),
    ],
)
def test_a_provider_that_cannot_work_is_refused_at_start_up(monkeypatch, provider, variables, advice):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(ConfigError, match=advice):
        connect(Settings(provider=provider, vertex_access_token="dummy"))
