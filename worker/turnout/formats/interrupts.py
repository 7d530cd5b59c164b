"""The early signal of a stop order. It holds no text."""

import orjson

from turnout.domain.turn import Turn

SCHEMA = "turnout.interrupt.v1"


def encode_interrupt(turn: Turn) -> bytes:
    return orjson.dumps(
        {
            "schema": SCHEMA,
            "thread_id": turn.thread_id,
            "turn_id": turn.turn_id,
            "event_source": turn.event_source,
            "requester": turn.requester,
            "sent_at": turn.sent_at,
            "source": turn.source,
        }
    )
