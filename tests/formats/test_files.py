import gzip
import json

import pytest

from turnout.errors import BadTurn, TurnoutError
from turnout.formats.files import read_lines
from turnout.formats.logs.reader import LogReader

TURNS = [
    {"text": "répare le café, “vite” {"},
    {"content": [{"type": "text", "text": 'say "]}" \\'}], "metadata": {"tags": [[], {}]}},
    {"text": "stop"},
]
LINES = "".join(json.dumps(turn, ensure_ascii=False) + "\n" for turn in TURNS)
GOOD = '{"text": "good"}'

SAVED = {
    "plain": LINES.encode(),
    "byte-order mark": LINES.encode("utf-8-sig"),
    "files joined, each with a mark": b"".join(line.encode("utf-8-sig") for line in LINES.splitlines(True)),
    "utf-16": LINES.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": LINES.encode("utf-16-le"),
    "utf-16 big-endian": ("\ufeff" + LINES).encode("utf-16-be"),
    "windows-1252": LINES.encode("cp1252"),
    "crlf": LINES.replace("\n", "\r\n").encode(),
    "cr": LINES.replace("\n", "\r").encode(),
    "blank lines": ("\n" + LINES.replace("\n", "  \n\t\n")).encode(),
    "comments": f'# exported\n{LINES}// {{"text": "left out"}}\n'.encode(),
    "markdown fence": f"```json\n{LINES}```\n".encode(),
    "no last newline": LINES.strip().encode(),
    "commas": LINES.replace("\n", ",\n").encode(),
    "run together": LINES.replace("\n", "").encode(),
    "json sequence": "".join("\x1e" + line for line in LINES.splitlines(True)).encode(),
    "array": json.dumps(TURNS).encode(),
    "array, an object a line": ("[\n" + ",\n".join(LINES.splitlines()) + "\n]\n").encode(),
    "pretty array": json.dumps(TURNS, indent=2).encode(),
    "pretty array with no indent": json.dumps(TURNS, indent=0).encode(),
    "pretty objects": "\n".join(json.dumps(turn, indent="\t") for turn in TURNS).encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "turns.jsonl"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def outline(path, encoding=None):
    return [
        (line, "bad" if isinstance(found, BadTurn) else found["text"])
        for line, found in read_lines(path, encoding)
    ]


@pytest.mark.filterwarnings("ignore::UnicodeWarning")
@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(saved, form):
    assert [record for _, record in read_lines(saved(SAVED[form]))] == TURNS


@pytest.mark.parametrize(
    "bad",
    [
        '{"text": "cut',
        '{"text": "x"',
        '{"text":',
        '{"content": [',
        "{",
        "}",
        "]",
        "words",
        "[1, 2]",
        "null",
        "[[[[",
    ],
)
def test_a_bad_line_is_named_and_spoils_no_other(saved, bad):
    lines = f"{bad}\n{GOOD}\n\n{bad}\n{bad}\n{GOOD}\n{bad}"
    good = [(2, "good"), (6, "good")]
    assert outline(saved(lines)) == sorted([*good, *((line, "bad") for line in (1, 4, 5, 7))])


def test_the_parts_of_a_broken_pretty_object_are_not_taken_for_turns(saved):
    broken = '{\n  "repo": "cut,\n  "content": [\n    {"text": "inner"}\n  ]\n}\n'
    assert outline(saved(broken + GOOD)) == [(1, "bad"), (7, "good")]


def test_a_bad_element_spoils_no_other_in_its_array(saved):
    assert outline(saved(f'[{GOOD}, null, "a,b", [1], {GOOD}]')) == [
        (1, "good"),
        *[(1, "bad")] * 3,
        (1, "good"),
    ]


def test_an_array_that_is_cut_short_is_reported(saved):
    assert outline(saved(f"[\n{GOOD},\n")) == [(2, "good"), (1, "bad")]


@pytest.mark.parametrize("content", ["", "\n\n", "[]", "\ufeff"])
def test_an_empty_file_has_no_records(saved, content):
    assert outline(saved(content)) == []


def test_only_newlines_end_a_line(saved):
    assert outline(saved('{"text": "a\u2028b\x85c"}\n')) == [(1, "a\u2028b\x85c")]


@pytest.mark.filterwarnings("ignore::UnicodeWarning")
def test_damaged_utf8_is_not_mistaken_for_windows_text(saved):
    assert outline(saved('{"text": "é '.encode() + b'\xf0\x9f"}'), "utf-8") == [(1, "é \ufffd")]


def test_bytes_that_are_not_utf8_get_one_warning_and_spoil_nothing_around_them(saved):
    path = saved(f"{GOOD}\n".encode() + ('{"text": "é '.encode() + b'caf\xe9"}\n') * 2)
    with pytest.warns(UnicodeWarning, match="line 2 is not UTF-8, and is read as Windows-1252") as told:
        assert outline(path) == [(1, "good"), (2, "é café"), (3, "é café")]
    assert len(told) == 1


def test_a_few_lines_in_another_code_page_are_found_before_any_line_is_read(saved):
    path = saved(f"{GOOD}\n".encode() * 5_000 + '{"text": "почини вход"}\n'.encode("cp1251"))
    with pytest.raises(TurnoutError, match="--encoding cp1251"):
        next(read_lines(path))


@pytest.mark.filterwarnings("ignore::UnicodeWarning")
def test_a_character_cut_short_is_not_taken_for_another_code_page(saved):
    path = saved('{"text": "修复登录崩溃"}\n{"text": "跑一下测试'.encode() + b'\xf0\x9f"}\n')
    assert [text[:5] for _, text in outline(path)] == ["修复登录崩", "跑一下测试"]


def test_a_fault_inside_a_pretty_object_is_given_its_own_line(saved):
    ((line, error),) = read_lines(saved('\n{\n  "text": "a"\n  "role": "user"\n}\n'))
    assert (line, str(error)) == (2, "Not JSON: Expecting ',' delimiter at line 4, column 3.")


def test_an_object_of_many_lines_is_read_whole_and_so_is_the_next(saved):
    long = json.dumps({"text": "long", "rows": list(range(50_000))}, indent=1)
    assert outline(saved(f"{long} {GOOD}\n{GOOD}")) == [(1, "long"), (50_005, "good"), (50_006, "good")]


def test_turns_without_ids_are_named_after_their_lines(saved):
    path = saved(f'\n{GOOD}{GOOD}\n{{"text": "x", "turn_id": 2, "label": 1}}\n{{"role": "user"}}')
    *turns, last = LogReader().turns(path)
    assert [found.turn.turn_id for found in turns] == ["line-2", "line-2.2", "2"]
    assert turns[2].fields["label"] == 1
    assert (last.line, last.turn.reason) == (4, "no_text")


def test_a_file_that_cannot_be_read_is_named(saved, tmp_path):
    with pytest.raises(TurnoutError, match=r"absent\.jsonl: No such file"):
        list(read_lines(tmp_path / "absent.jsonl"))
    with pytest.raises(TurnoutError, match=r"gzip\. Unpack"):
        list(read_lines(saved(gzip.compress(LINES.encode()))))
