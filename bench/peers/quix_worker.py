"""Quix Streams, exactly once, with Turnout's own core and codecs, and each thread's state in RocksDB."""

import gc

from quixstreams import Application, State, message_context

from bench.peers.addresses import GROUP, SERVERS, TURNS, VERDICTS
from bench.plan import COMMIT_SECONDS
from turnout.domain.thread import NEW_THREAD
from turnout.domain.turn import Source
from turnout.domain.verdict import Verdict
from turnout.engine.pipeline import Pipeline
from turnout.formats.state import ThreadState, decode_thread_state, encode_state
from turnout.formats.turns import read_turn
from turnout.formats.verdicts import encode_verdict, verdict_headers
from turnout.settings import load_settings


def main() -> None:
    pipeline = Pipeline(load_settings())

    def decide(value: bytes, key: bytes, timestamp: int, _: object, state: State) -> Verdict | None:
        place = message_context()
        source = Source(place.topic, place.partition, place.offset)
        turn = read_turn(value, key=key, source=source, timestamp_ms=timestamp)
        stored = state.get_bytes("thread")
        outcome = pipeline.step(turn, decode_thread_state(stored).thread if stored else NEW_THREAD)
        if outcome.thread is not None:
            state.set_bytes("thread", encode_state(ThreadState(place.offset, timestamp, outcome.thread)))
        return outcome.verdict

    app = Application(
        SERVERS,
        consumer_group=GROUP,
        processing_guarantee="exactly-once",
        commit_interval=COMMIT_SECONDS,
        auto_offset_reset="earliest",
        loglevel="WARNING",
    )
    (
        app.dataframe(app.topic(TURNS, value_deserializer="bytes"))
        .apply(decide, stateful=True, metadata=True)
        .filter(lambda verdict: verdict is not None)
        .set_headers(lambda verdict, *_: verdict_headers(verdict))
        .apply(encode_verdict)
        .to_topic(app.topic(VERDICTS, value_serializer="bytes"))
    )
    gc.freeze()  # as Turnout's worker does
    app.run()


if __name__ == "__main__":
    main()
