import asyncio

import pytest

from tests.support.commands import parsed, turnout
from tests.support.messages_api import MessagesApi
from tests.support.worker import Deployment
from turnout.devtools.broker import free_port
from turnout.kafka.admin import open_admin
from turnout.settings import Settings


def doctor(*flags, **settings):
    result = turnout("doctor", "--json", *flags, **settings)
    findings = {found["part"]: f"{found['status']} {found['message']}" for found in parsed(result.stdout)}
    assert result.exit_code == any(finding.startswith("fail") for finding in findings.values())
    return findings


def test_a_sound_installation_passes():
    result = turnout("doctor", "--no-broker")
    lines = [line.split()[:2] for line in result.stdout.splitlines()]
    assert lines == [["ok", part] for part in ("vocabulary", "scorer", "prolog", "rules", "provider")]
    assert result.exit_code == 0


@pytest.mark.parametrize(
    ("settings", "part", "status", "remedy"),
    [
        ({"scorer": "absent.json"}, "scorer", "fail", "turnout fit"),
        ({"vocabulary": '{"nonsense": 1}'}, "vocabulary", "fail", "nonsense"),
        ({"workflows": '{"fix": "nowhere"}'}, "rules", "fail", "nowhere"),
        ({"min_confidence": 1}, "rules", "warn", "min_confidence"),
        ({"prolog": "off"}, "prolog", "warn", "keywords alone"),
        ({"clarifier": "gate"}, "provider", "fail", "ANTHROPIC_API_KEY"),
    ],
)
def test_a_broken_part_is_named_with_its_remedy(settings, part, status, remedy):
    finding = doctor("--no-broker", **settings)[part]
    assert finding.startswith(status)
    assert remedy in finding


@pytest.mark.parametrize(("behaviour", "expected"), [("good", "ok anthropic"), ("401", "credentials")])
def test_the_provider_is_tried_with_one_call(behaviour, expected, monkeypatch):
    with MessagesApi(behaviour) as api:
        for name, value in api.environment.items():
            monkeypatch.setenv(name, value)
        assert expected in doctor("--no-broker", normalizer_timeout=30)["provider"]
        assert len(api.calls) == 1


def test_a_broker_that_is_down_is_named():
    findings = doctor(bootstrap_servers=f"127.0.0.1:{free_port()}")
    assert findings["broker"].startswith("fail")
    assert "turnout broker" in findings["broker"]
    assert findings["topics"].startswith("skip")


def test_topics_are_checked_and_not_created(broker):
    deployment = Deployment(broker.bootstrap_servers)

    async def create_uncompacted_state_topic():
        async with open_admin(Settings(**deployment.settings)) as admin:
            assert await admin.layouts([deployment.turns, deployment.state]) == {}
            await admin.create(deployment.state, 1, 1, {})
            while not await admin.layouts([deployment.state]):  # noqa: ASYNC110 (only the broker knows)
                await asyncio.sleep(0.05)

    assert doctor(**deployment.settings)["topics"].startswith(f"warn Missing: {deployment.turns}")
    asyncio.run(create_uncompacted_state_topic())
    assert "not compacted" in doctor(**deployment.settings)["topics"]
