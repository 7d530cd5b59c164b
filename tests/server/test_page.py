"""The page at /, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.server import running_server
from turnout.evaluation.labelled import read_examples

MARKUP = '<img src=x onerror="document.title=1"><b>fix the login crash</b>'
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_page() as opened:
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
    assert not errors


def say(page, text):
    page.get_by_label("The next turn").fill(text)
    page.get_by_label("The next turn").press("Enter")


def test_a_conversation_shows_each_verdict_with_its_reasons_and_text_stays_text(page, server):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(server.url)
    page.get_by_label("The next turn").fill("Shall I run the tests?")
    page.get_by_role("button", name="Say as the agent").click()
    say(page, "yes, go ahead")
    expect(page.locator(".route")).to_have_text(["proceed"])
    expect(page.locator("dt", has_text="Reasons")).to_be_visible()
    say(page, MARKUP)
    expect(page.locator(".said").last).to_have_text(MARKUP)
    expect(page.locator("dt", has_text="Alternatives").last).to_be_visible()
    assert (page.locator("main img, main b").count(), page.title()) == (0, "Turnout")
    assert all(url.startswith(server.url) for url in fetched)
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".said")).to_have_count(0)


def test_a_button_answers_the_question(page, tmp_path):
    with running_server(tmp_path, provider="off", min_confidence=1) as server:
        page.goto(server.url)
        say(page, "sort out the export totals")
        page.get_by_role("button", name="Fix it").click()
        expect(page.locator(".route")).to_have_text(["clarify", "dispatch"])
        expect(page.locator(".headline").last).to_contain_text("confidence: route ")
        expect(page.get_by_role("button", name="Fix it")).to_have_count(0)


def test_the_page_asks_for_the_token_and_keeps_what_was_typed(page, tmp_path):
    with running_server(tmp_path, server_token="s3cret") as server:
        page.goto(server.url)
        say(page, "stop")
        page.get_by_label("This server needs its token").fill("s3cret")
        page.get_by_role("button", name="Use it").click()
        page.get_by_role("button", name="Say as the user").click()
        expect(page.locator(".route")).to_have_text(["stop"])


def test_a_page_of_another_origin_cannot_send_a_turn(page, server, tmp_path):
    (tmp_path / "other.html").write_text("<title>Another site</title>")
    page.goto((tmp_path / "other.html").as_uri())
    send = (
        "url => fetch(url, {method: 'POST', mode: 'no-cors', body: '{\"text\": \"stop\"}'}).catch(() => {})"
    )
    page.evaluate(send, f"{server.url}/v1/turns")
    assert server.metric("turnout_http_requests_total", path="/v1/turns", status="403") == 1


def test_review_takes_one_key_or_click_for_each_label(page, tmp_path):
    with running_server(tmp_path) as server:
        corrected = server.verdict(MARKUP)
        server.verdict("stop")
        server.post({"verdict_id": corrected["id"], "work_type": "test"}, "/v1/feedback")
        page.goto(server.url)
        page.get_by_role("link", name="Review").click()
        expect(page.locator("#review .said")).to_have_text(MARKUP)
        expect(page.locator(".corrected")).to_have_text("Corrected to request/test")
        page.keyboard.press("a")
        expect(page.locator("#review .said")).to_have_text("stop")
        page.get_by_role("button", name="Enter stop").click()
        expect(page.get_by_text("That was the last of these.")).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.get_by_text("There is nothing to review.")).to_be_visible()
    labels = [(each.turn.text, each.label.act) for each in read_examples(tmp_path / "labels.jsonl")]
    assert labels == [(MARKUP, "question"), ("stop", "stop")]
