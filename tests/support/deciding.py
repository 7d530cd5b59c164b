"""Decides turns through the real pipeline, with no broker and no model."""

from functools import cache

import orjson

from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import OFF, Rewrite, Turn
from turnout.engine.pipeline import Pipeline
from turnout.settings import Settings


def pipeline(**settings):
    return _pipeline(orjson.dumps({"prolog": "required", **settings}))


@cache
def _pipeline(settings):
    return Pipeline(Settings(**orjson.loads(settings)))


class Chat:
    """One thread."""

    def __init__(self, **settings):
        self.settings = settings
        self.thread = NEW_THREAD
        self.turns = 0

    def user(
        self,
        text,
        *,
        rewrite=None,
        opinion=None,
        assessment=None,
        requester="u-1",
        overdue=False,
        replaces=None,
        **settings,
    ):
        restated = OFF if rewrite is None else Rewrite(rewrite, "rewritten", opinion=opinion)
        deciding = pipeline(**{**self.settings, **settings})
        turn = self._turn(text, requester=requester, replaces=replaces)
        decision = deciding.decide(turn, self.thread, restated, assessment, overdue=overdue)
        self.thread = decision.thread
        return decision.verdict

    def agent(self, text):
        self.thread = self.thread.after(self._turn(text, role="assistant"))

    def _turn(self, text, **fields):
        self.turns += 1
        return Turn(text, thread_id="t", turn_id=str(self.turns), **fields)


def verdict(text, **given):
    return Chat().user(text, **given)


def reply(text, to, **given):
    """The verdict on what the user says after the agent has said `to`."""
    chat = Chat()
    chat.agent(to)
    return chat.user(text, **given)


def reading(found):
    """A request's work type, or else the act."""
    return found.intent.work_type if found.intent else found.act
