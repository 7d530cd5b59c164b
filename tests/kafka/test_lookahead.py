from aiokafka import ConsumerRecord

from tests.kafka.clients import turn
from tests.support.deciding import pipeline
from turnout.kafka.interrupts.lookahead import Lookahead


def test_a_word_of_halting_is_looked_at_first_and_other_stop_orders_are_still_found():
    texts = ["never mind", "STOP!", *["fix the login crash"] * 50]
    records = [
        ConsumerRecord("turns", 0, offset, 0, 0, b"t", turn(text)["value"], None, 0, 0, ())
        for offset, text in enumerate(texts)
    ]
    found = []
    lookahead = Lookahead(pipeline(), 2**20, lambda stop, _: found.append(stop.text))
    lookahead.add(records)
    lookahead.check_next()
    assert found == ["STOP!"]
    while lookahead.check_next():
        pass
    assert found == ["STOP!", "never mind"]
