import csv
import io
from pathlib import Path

import pytest

from turnout.errors import TurnoutError
from turnout.evaluation.labelled import read_examples
from turnout.formats.logs.reader import LogReader

SAMPLE = Path(__file__).parents[2] / "fixtures" / "logs" / "labelled.csv"
PLAIN = SAMPLE.read_text()
HEADER, BODY = PLAIN.split("\n", 1)


def written(**dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(csv.reader(PLAIN.splitlines()))
    return output.getvalue()


SAVED = {
    "semicolons, with a hint": "sep=;\r\n" + written(delimiter=";"),
    "Excel's Unicode text": written(delimiter="\t").encode("utf-16"),
    "all quoted, with a mark": written(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "a title and empty rows": f"Labelled turns,,,,\n,,,,\n\n{PLAIN},,,,\n",
    "another style of header": f"Thread ID, Speaker, Message, Label, Timestamp\n{BODY}",
    "an empty first column": "".join(f",{line}\n" for line in PLAIN.splitlines()),
    "the header again": PLAIN + HEADER,
    "days first": PLAIN.replace("2026-01-31", "31.01.2026"),
    "months first": PLAIN.replace("2026-01-31", "1/31/2026"),
    "a Markdown fence": f"```csv\n{PLAIN}```\n",
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="turns.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def outline(path):
    return [
        (each.turn.text, each.turn.sent_at, str(each.label), [turn.text for turn in each.context])
        for each in read_examples(path)
    ]


def test_rows_are_labelled_turns_with_their_thread_s_context():
    first, offer = "fix the login crash, then add tests", 'The "café" page works. Shall I run the tests?'
    assert outline(SAMPLE) == [
        (first, "2026-01-31T09:30:00.000Z", "request/fix+test", []),
        ("yes, go ahead", "2026-01-31T09:32:00.000Z", "proceed", [first, offer]),
        ("what does the cache do?", "2026-01-31T09:33:00.000Z", "question", []),
    ]


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(saved, form):
    assert outline(saved(SAVED[form])) == outline(SAMPLE)


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("label", "Fix + Test"),
        ("Act,Work type", 'request,"fix, test"'),
        ("work", "fix;test"),
        ("label", '"{""act"": ""request"", ""work"": [""fix"", ""test""]}"'),
    ],
)
def test_a_label_may_be_in_one_column_or_two(saved, columns, cells):
    (example,) = read_examples(saved(f"text,{columns}\nfix it,{cells}\n"))
    assert str(example.label) == "request/fix+test"


def test_flags_join_the_label_and_other_columns_stay_within_reach(saved):
    (example,) = read_examples(saved("text,label,Halts,Off topic,team\nstop,stop,TRUE,no,web\n"))
    assert example.fields["label"] == {"act": "stop", "work": [], "halts": True, "off_topic": False}
    assert example.fields["team"] == "web"


def test_one_column_keeps_its_commas_and_a_cell_its_lines(saved):
    found = LogReader().turns(saved('Text\nyes, go ahead\n"fix\nthis"\nstop\n'))
    assert [(each.line, each.turn.text) for each in found] == [
        (2, "yes, go ahead"),
        (3, "fix\nthis"),
        (5, "stop"),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("t,,yes, go ahead", "has 4 cells, and the header 3"),
        ('t,,"fix" the crash', "Close each quote"),
        ("t,01/02/2026,stop", "'01/02/2026' is unclear, or can be read in two ways"),
        ("t,9:30,stop", "'9:30' is unclear"),
        ("t,46053.4,stop", "'46053.4' is unclear"),
        ("1.76985E+15,,stop", "has rounded `thread_id`"),
        ("t,,", "has no `text`"),
    ],
)
def test_a_bad_row_is_named_with_its_cause_and_spoils_no_other(saved, row, cause):
    bad, good = LogReader().turns(saved(f"thread_id,sent_at,text\n{row}\nt,,stop\n"))
    assert (bad.line, good.line, good.turn.text) == (2, 3, "stop")
    assert cause in str(bad.turn)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("stop,stop\n", "no header with a `text` column"), (b"PK\x03\x04", "save it as CSV")],
)
def test_a_file_that_is_no_table_of_turns_says_why(saved, content, cause):
    with pytest.raises(TurnoutError, match=cause):
        read_examples(saved(content, "turns.csv"))
