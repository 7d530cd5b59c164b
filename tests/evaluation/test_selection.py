from dataclasses import replace

import turnout
from turnout.domain.thread import Exchange
from turnout.domain.verdict import ClarificationReport
from turnout.evaluation.selection import worth_labelling


def verdicts(confidence_of_text):
    model = turnout.classify("fix the login crash")
    return [
        replace(model, id=text, text=text, confidence=confidence)
        for text, confidence in confidence_of_text.items()
    ]


def chosen(*arguments, **options):
    return [verdict.text for verdict in worth_labelling(*arguments, **options)]


def test_the_corrected_come_first_and_then_the_least_sure():
    given = verdicts({"sure": 0.9, "wrong": 1.0, "unsure": 0.3, "torn": 0.5})
    assert chosen(given, corrected={"wrong"}) == ["wrong", "unsure", "torn", "sure"]


def test_a_turn_like_one_that_was_chosen_waits_and_the_same_words_are_left_out():
    first, alike = "please look at the cart page", "please look at the cart page again"
    given = verdicts({first: 0.3, first.upper(): 0.31, alike: 0.32, "ship it": 0.6})
    assert chosen(given) == [first, "ship it", alike]


def test_what_is_labelled_counts_as_seen_but_a_correction_is_never_left_out():
    given, labelled = verdicts({"Ship it": 0.3, "ship it!": 0.9, "👍": 0.8}), verdicts({"ship it": 0.3})
    assert chosen(given, corrected={"ship it!"}, labelled=labelled) == ["👍", "ship it!"]


def test_blank_turns_and_answers_to_questions_are_left_out():
    blank, answer = verdicts({" ": 0.1, "the second": 0.1})
    report = ClarificationReport("settled", "the cart", "1", (Exchange(("Which?",), answer.text),))
    assert chosen([blank, replace(answer, clarification=report)]) == []
