import logging

import pytest
import structlog

from tests.support.commands import logging_restored, parsed
from turnout.observability.logs import configure_logging


@pytest.fixture(autouse=True)
def restored():
    with logging_restored():
        yield


def test_off_a_terminal_every_log_is_one_json_line_on_standard_error(capsys):
    configure_logging("warning")
    configure_logging("info")
    structlog.get_logger().info("Assigned.", partition=3)
    structlog.get_logger().debug("Too fine.")
    logging.getLogger("aiokafka.consumer").warning("Heartbeat %s\nfailed", 7)
    output = capsys.readouterr()
    ours, theirs = parsed(output.err)
    assert output.out == ""
    assert (ours["event"], ours["partition"], ours["level"]) == ("Assigned.", 3, "info")
    assert (theirs["event"], theirs["logger"]) == ("Heartbeat 7\nfailed", "aiokafka.consumer")


@pytest.mark.parametrize("library", ["aiokafka.producer.sender", "anthropic._base_client"])
def test_libraries_that_log_users_text_at_debug_never_do(capsys, caplog, library):
    configure_logging("debug")
    with caplog.at_level(logging.DEBUG, library):  # As ANTHROPIC_LOG=debug does.
        logging.getLogger(library).debug("a user's text")
    structlog.get_logger().debug("Ours.")
    assert [line["event"] for line in parsed(capsys.readouterr().err)] == ["Ours."]


@pytest.mark.parametrize("as_json", [True, False])
def test_a_traceback_shows_no_variable_s_value(capsys, as_json):
    configure_logging(json=as_json)
    text = "pass" + "word"
    try:
        raise ValueError(len(text))
    except ValueError:
        structlog.get_logger().exception("Failed.")
    logged = capsys.readouterr().err
    assert "ValueError: 8" in logged
    assert text not in logged
