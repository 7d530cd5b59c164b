import pytest

from turnout.errors import ConfigError
from turnout.settings import Settings, load_settings


@pytest.fixture(autouse=True)
def toml(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "turnout.toml"


def refusal(*args, **flags):
    with pytest.raises(ConfigError) as raised:
        load_settings(*args, **flags)
    return str(raised.value)


def test_with_nothing_given_the_defaults_hold():
    assert load_settings() == Settings()


def test_a_flag_beats_a_variable_which_beats_the_file(toml, monkeypatch):
    toml.write_text('group = "file"\nturns_topic = "file"\ndead_topic = "file"')
    monkeypatch.setenv("TURNOUT_GROUP", "variable")
    monkeypatch.setenv("TURNOUT_TURNS_TOPIC", "variable")
    monkeypatch.setenv("TURNOUT_DEAD_TOPIC", "")
    found = load_settings(group="flag", turns_topic=None)
    assert (found.group, found.turns_topic, found.dead_topic) == ("flag", "variable", "file")
    assert Settings().group == "turnout"


def test_a_named_file_replaces_the_usual_one_and_anchors_its_paths(toml, tmp_path, monkeypatch):
    toml.write_text('group = "usual"')
    (tmp_path / "team").mkdir()
    (tmp_path / "team/a.toml").write_text('scorer = "fitted/scorer.bin"')
    found = load_settings("team/a.toml")
    assert (found.group, found.scorer) == ("turnout", tmp_path / "team/fitted/scorer.bin")
    monkeypatch.setenv("TURNOUT_CONFIG", "team/a.toml")
    assert load_settings() == found


def test_a_named_file_must_exist():
    assert refusal("absent.toml") == "Cannot read absent.toml: No such file or directory."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_file_reads_the_same_however_it_was_saved(toml, encoding, newline):
    toml.write_text('# ours\nagents = ["zoë"]\nmin_confidence = 0.5\n', encoding=encoding, newline=newline)
    assert load_settings() == Settings(agents=("zoë",), min_confidence=0.5)


def test_an_old_code_page_is_harmless_in_a_comment_and_refused_in_a_value(toml):
    toml.write_text('# Zoë\ngroup = "g"', encoding="cp1252")
    assert load_settings().group == "g"
    toml.write_text('agents = ["zoë"]', encoding="cp1252")
    assert "Save the file as UTF-8" in refusal()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min_confidance = 0.5", "'min_confidance' is not a setting. Did you mean min_confidence?"),
        ("MIN-CONFIDENCE = 0.5", "Did you mean min_confidence?"),
        ("min_confidence = 50", "turnout.toml: min_confidence should be less than or equal to 1."),
        ("normalizer_timeout = inf", "normalizer_timeout should be a finite number."),
        ('questions = "strickt"', "Did you mean strict?"),
        ('agents = "claude"', "agents should be a list."),
        ('[kafka]\ngroup = "g"', "group is under [kafka]. Move it above"),
        ('[workflows]\nfix = "a"\nclarifier = "off"', "clarifier is under [workflows]"),
        ("[prices]\nm = { input = 1 }", "prices.m.output is missing."),
        ('anthropic_api_key = "k"', "Set the variable ANTHROPIC_API_KEY"),
        ("\ngroup = blue", "(at line 2, column 9). Text needs quotes"),
        ("group = “blue”", "curly quotes"),
        ('scorer = "C:\\Users\\me"', "'single quotes'"),
    ],
)
def test_a_mistake_in_the_file_is_named_with_its_remedy(toml, text, message):
    toml.write_text(text)
    assert message in refusal()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("TURNOUT_MIN_CONFIDANCE", "1", "is not a setting. Did you mean TURNOUT_MIN_CONFIDENCE?"),
        ("TURNOUT_CACHEDIR", "x", "is not a setting. Did you mean TURNOUT_CACHE_DIR?"),
        ("TURNOUT_MIN_CONFIDENCE", "0,5", "should be a valid number"),
        ("TURNOUT_WORKFLOWS", "fix=a", "is not valid JSON."),
        ("INTENT_NORMALIZER_MAX_CHARS", "0", "should be greater than 0."),
    ],
)
def test_a_mistake_in_a_variable_names_the_variable(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    assert refusal().startswith(f"{name} {message}")


@pytest.mark.parametrize(
    ("key", "value", "meant"),
    [
        ("agents", "ada, bo,", ("ada", "bo")),
        ("agents", '["ada", "bo"]', ("ada", "bo")),
        ("ui_stages", "design", ("design",)),
        ("workflows", '{"fix": "Quick"}', {"fix": "Quick"}),
        ("compound_dispatch", "true", True),
        ("questions", "strict\r", "strict"),
        ("group", "007", "007"),
    ],
)
def test_variables_are_read_as_people_type_them(monkeypatch, key, value, meant):
    monkeypatch.setenv(f"TURNOUT_{key.upper()}", value)
    assert getattr(load_settings(), key) == meant


def test_variables_that_are_not_settings_are_let_be(monkeypatch):
    monkeypatch.setenv("TURNOUT_CACHE_DIR", "cache")
    monkeypatch.setenv("TURNOUT_SERVICE_HOST", "10.0.0.1")
    monkeypatch.setenv("TURNOUT_SERVICE_PORT_METRICS", "9464")
    monkeypatch.setenv("TURNOUT_PORT_9464_TCP_PROTO", "tcp")
    monkeypatch.setenv("TURNOUT_METRICS_PORT", "tcp://10.0.0.1:9464")
    assert load_settings() == Settings()


def test_the_intent_normalizer_variables_rank_between_ours_and_the_file(toml, monkeypatch):
    toml.write_text('normalizer_model = "file"')
    monkeypatch.setenv("INTENT_NORMALIZER_MODEL", "theirs")
    monkeypatch.setenv("INTENT_NORMALIZER_MAX_CHARS", "100")
    monkeypatch.setenv("TURNOUT_NORMALIZER_MAX_CHARS", "200")
    found = load_settings()
    assert (found.normalizer_model, found.normalizer_max_chars) == ("theirs", 200)


@pytest.mark.parametrize(
    "line",
    ["vertex_access_token = swordfish", 'vertex_access_token = ["swordfish"]', 'vertex_token = "swordfish"'],
)
def test_an_error_never_shows_a_secret(toml, line):
    toml.write_text(line)
    assert "swordfish" not in refusal()
