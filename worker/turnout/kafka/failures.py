"""Tells retryable errors from fatal ones, and describes them for a log."""

import traceback
from pathlib import Path

from aiokafka import errors

from turnout.errors import TurnoutError

_NEEDED = {
    errors.TopicAuthorizationFailedError: "Read on the turns and state topics, and Write on the others and "
    "the state topic",
    errors.GroupAuthorizationFailedError: "Read on the group",
    errors.TransactionalIdAuthorizationFailed: "Write on transactional ids that start with the state topic's "
    "name",
}


class RetryableError(TurnoutError):
    """A temporary failure: the worker starts again from what is committed."""


def fatal_error(error: Exception) -> TurnoutError | None:
    """The error to exit with, if trying again cannot help."""
    if isinstance(error, TurnoutError):
        return None if isinstance(error, RetryableError) else error
    if needed := _NEEDED.get(type(error)):
        return TurnoutError(f"Kafka denied access ({error}). The worker's user needs {needed}.")
    return None


def describe(error: BaseException) -> str:
    """The cause, without the message of any exception that might quote a turn."""
    if isinstance(error, TurnoutError | errors.KafkaError):
        cause = error.__cause__
        return f"{error} ({cause})" if isinstance(cause, errors.KafkaError) else str(error)
    if isinstance(error, TimeoutError):
        return "Kafka did not answer in time."
    if isinstance(error, OSError):
        return f"{type(error).__name__}: {error}"
    return locate(error)


def locate(error: BaseException) -> str:
    """An exception's type and the last calls that led to it."""
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    places = (f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in reversed(frames))
    return f"{type(error).__name__} at {' < '.join(places)}"
