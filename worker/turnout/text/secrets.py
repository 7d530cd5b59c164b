"""Hides credentials in text that is sent to a model or kept in a thread's state.

Each pattern's repeats are bounded, or consume what they scan, so time grows linearly with the text.
"""

import re
from collections import Counter
from functools import cache
from math import log2
from typing import NamedTuple

MASK = "[secret]"

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?>(?:(?!-----).)*)-----END [A-Z ]{0,50}-----"
    # With no end, it is as much as looks like a key's lines, quoted or not.
    r"""|(?:[\s>"',#]|\\[nr]|\[\.\.\.\]|[A-Za-z0-9+/=]{16,}+|\+"""
    r"|(?:Proc-Type|DEK-Info|Version): [^\n]{0,80}+|[A-Za-z0-9+/=]{1,15}+(?=\s{0,4}\[\.\.\.\]))*)",
    re.DOTALL,
)

_KNOWN_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?:sk-ant-|sk-proj-|[sr]k_live_|[sr]k_test_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-
          |dckr_pat_|pypi-AgE|AIza|GOCSPX-|ya29\.|hvs\.|AGE-SECRET-KEY-)[A-Za-z0-9_-]{8,}+
        | (?:sk-|hf_|npm_|gsk_|xai-|shp(?:at|ss|ca)_|do[opr]_v1_|sbp_|lin_api_|pplx-|PMAK-|glsa_|sntry[su]_)
          (?=[A-Za-z_-]{0,40}[0-9A-Z])[A-Za-z0-9_-]{20,}+
        | (?:dapi|key-|SK)[0-9a-f]{32}
        | (?:AKIA|ASIA)[A-Z0-9]{16}
        | (?:eyJ|SG\.)[A-Za-z0-9_-]{10,}+(?:\.[A-Za-z0-9_-]++){0,4}
    )""",
    re.VERBOSE,
)

_TRANSLATED = (
    *("contraseña", "senha", "passwort", "mot de passe", "wachtwoord", "hasło", "şifre"),
    *("пароль", "密码", "密碼", "パスワード", "비밀번호"),
)
_PASSWORD = ("password", *_TRANSLATED)
_NAME_PARTS = ("pass", "pw", "psk", "salt", "secret", "token", "cred", "key", "_auth", *_TRANSLATED)
_NAME = (
    r"(?:pass(?:word|wd|phrase|code)|pwd|(?<![a-z])(?:pw|psk|salt|creds)\b|secret|token(?!s|iz)|credential"
    r"|(?:(?<=[_.-])|store|key|db|admin|root)pass\b|(?-i:_AUTH)\b"
    r"|(?:api|access|account|private|auth|license|signing|master) ?key"
    rf"|(?<!primary|foreign)(?<!cache)(?<!sort)[_-]key\b|{'|'.join(_TRANSLATED)})"
    r"(?!s?[_-]?(?:count|limit|usage|url|uri|file|path|name|type|length|field|expir|ttl))[\w-]{0,30}+"
)
_QUOTED = r"""(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|`[^`\n]{1,200}`)"""
_VALUE = rf"(?:{_QUOTED}|\S++)"
_GAP = r"[ \t]{0,20}+"
_CLOSERS = r"""[\\"'`*\]]{0,4}+"""
_TYPE = r"""(?>(?:: ?[&\w.?\[\]]{1,30}+(?: \| None)?| string)(?= ?=[ "'])|)"""
_OPERATOR = r"""(?>=>|[:?]=|[:：]|=(?!=)|===?(?= ?["']))"""
_ASSIGNS = (
    rf"{_CLOSERS}(?: \([\w ]{{1,40}}\)(?=:))?{_TYPE}{_GAP}{_OPERATOR}(?>\*\*|[ ]![a-z]{{1,9}}(?= )|){_GAP}"
)
# Letters with a digit, and a capital inside or a sign: what a site's rules make people choose.
_LIKE_A_PASSWORD = (
    r"(?<![!-&(-_a-~])(?=[\w!@#$%*?-]{0,30}?\d)(?=[\w!@#$%*?-]{0,30}?(?-i:[a-z]))"
    r"(?=\w{1,30}+[!@#$%*]|(?-i:[A-Z][a-z]{0,20}+\d))(?a:[\w!@#$%*?-]{8,40}+)(?![(/]|[.:]\w)"
)

# What may follow a name and is no secret: a placeholder, code that fetches one, or the rest of a sentence.
# The last matters most, since "password: don't log it" must keep its "don't".
_NOT_A_SECRET = (
    r"""["'`]?(?:\[secret\]|\$\{[\w.]{1,60}\}|\$\{\{|(?-i:\$[A-Z_]{1,60})|<[a-z_ -]{1,40}>|\*{3,20}|\.\.\."""
    r"""|["'|>{\[(]|include|same-origin)[^\w\s]{0,4}+(?!\S)"""
    r"""|process\.env|os\.environ|[a-z_.]{1,60}+\((?:["')]|[a-z_.]{1,60}+[,)])"""
    r"|(?:str|string|int|bool|boolean|null|none|nil|undefined|true|false|await|new|required|optional"
    r"|a|an|the|all|any|it|its|it's|is|i|we|you|this|that|please|do|don[’']?t|not|no|never|stop|only|use"
    r"|why|how|what|can|should|make|add|fix|keep|leave|remove|invalid|expired|missing)[,;.)]{0,2}+(?!\S)"
)


class _Rule(NamedTuple):
    keywords: tuple[str, ...]
    """The pattern is run only on a text that has one, which spares most texts most patterns."""
    before: str
    secret: str = _VALUE


_RULES = (
    # URLs and headers.
    _Rule(("://",), r"://[^\s:/@]{0,100}:(?!\d{1,5}/)", r"\S{1,200}(?=@)"),
    _Rule(("://",), r"://(?=[a-z_-]{0,100}\d)", r"[\w.-]{12,200}+(?=@)"),
    _Rule(("hooks",), r"hooks\.slack\.com/services/|discord\.com/api/webhooks/", r"[^\s&]++"),
    _Rule(("sig", "key=", "appid="), r"[?&](?:sig|(?:x-amz-)?signature|key|appid)=", r"[^\s&]++"),
    # Databases: Oracle's and Go's connection strings, and a line of .pgpass.
    _Rule(("sqlplus", "jdbc:oracle"), r"(?:sqlplus |:thin:)\w{1,30}/", r"[^\s@]{1,100}+"),
    _Rule(("@tcp(",), r"\w:", r"[^\s:]{1,100}?(?=@tcp\()"),
    _Rule((":5432:",), r":5432:[\w*-]{1,63}:[\w*-]{1,63}:", r"\S++"),
    _Rule(
        ("authorization", "cookie"),
        r"""\b(?:authorization|cookie)["']?[ \t]{0,3}:[ \t]{0,3}["']?(?>(?:bearer|basic|token)[ ]|)""",
        r"""[^\s"';]++(?:;[ ]?[\w.-]{1,60}=[^\s"';]*+)*""",
    ),
    _Rule(("bearer",), r"\bbearer (?=[a-z]{0,40}[0-9_-])", r"[\w.~+/=-]{8,}+"),
    # Configuration: a name and value pair, XML, a value alone on the next line, an assignment.
    _Rule(("value", "default"), rf"""{_NAME}["',{{\s]{{1,60}}+(?:value|default)["']?{_GAP}[:=]{_GAP}"""),
    _Rule(('"auth"',), r'"auth": ?', r'"[\w+/]{12,}+={0,2}"'),
    _Rule(
        ("</",),
        rf"""{_NAME}(?:</key>\s{{0,40}}<string|["']| type=\S{{1,200}}?)?>(?><!\[CDATA\[|)\s{{0,40}}+""",
        r"[^<\n]{1,200}+(?=\s{0,40}+</)",
    ),
    _Rule(
        _NAME_PARTS,
        rf"{_NAME}{_ASSIGNS}(?:[|>][+-]?)?\r?\n\s{{0,40}}+",
        rf"(?:{_QUOTED}|[!-~]++)(?<![:`{{\[(])(?={_GAP}(?:[\r\n]|$))",
    ),
    _Rule(_NAME_PARTS, rf"{_NAME}{_ASSIGNS}"),
    _Rule(("pass",), rf"\b(?:user|login)(?s:.{{1,60}}?)\bpass{_ASSIGNS}"),
    # Code: setPassword("…"), setenv("API_KEY", "…"), auth=("me", "…"), and SQL.
    _Rule(
        _NAME_PARTS, rf"""(?:set|with)\w{{0,20}}?{_NAME}\(|\(["'][\w.#-]{{0,40}}?{_NAME}["'], ?""", _QUOTED
    ),
    _Rule(("||", "??"), rf"{_NAME} ?(?:\|\||\?\?) ?", _QUOTED),
    _Rule(("auth", "login", "credential"), rf"(?:auth(?: ?= ?)?|login|credentials?)\({_QUOTED}, ?", _QUOTED),
    _Rule(
        ("getconnection", "mysqli", "new pdo"),
        rf"(?:getconnection|mysqli(?:_connect)?|new pdo)\([^,\n]{{1,200}}+, ?{_QUOTED}, ?",
        _QUOTED,
    ),
    _Rule(("jwt.",), r"\bjwt\.(?:sign|verify|encode|decode)\((?:\{[^\n}]{0,200}+\}|\w{1,40}+), ?", _QUOTED),
    _Rule(("identified",), r"\bidentified (?:with \w{1,30} )?by ", _QUOTED),
    _Rule(("password",), r"\b(?:with|encrypted|login) password ", _QUOTED),
    # Commands.
    _Rule(
        _NAME_PARTS,
        r"(?:(?<![\w-])-|\b(?:(?-i:ENV)|setx|setenv|config(?:ure)? set) |#define )"
        rf"[\w.-]{{0,40}}?{_NAME} (?!-|flag|option)",
    ),
    _Rule(("-u",), r"(?<!\S)(?:-u|--user) [^\s:]{1,100}:", r"\S++"),
    _Rule(("mysql", "mariadb"), r"\b(?:mysql|mariadb)[^\n|;]{0,200}? (?-i:-p)"),
    _Rule((" -p ",), r"\b(?:sshpass|login|mongo(?:sh|dump|restore)?|sqlcmd)(?: [^\s&|;]{1,60}+){0,6}? -p "),
    _Rule(("redis",), r"\bredis-cli[^\n|;]{0,200}? -a "),
    _Rule(("zip", "mosquitto"), r"\b(?:(?:un)?zip|mosquitto_[ps]ub)(?: [^\s&|;]{1,60}+){0,9}? (?-i:-P) "),
    _Rule(("ldap",), r"\bldap[a-z]{3,9}(?: [^\s&|;]{1,100}+){0,9}? (?-i:-w) "),
    _Rule(("htpasswd",), r"\bhtpasswd -[a-z]{0,3}b[a-z]{0,3} \S{1,100}+ \S{1,100}+ "),
    _Rule(("securestring",), r"\bconvertto-securestring (?:-string )?", _QUOTED),
    _Rule(("chpasswd",), r"\becho \S{1,40}?:", r"""[^\s"']{1,200}+(?=["']? ?\| ?(?:sudo )?chpasswd)"""),
    _Rule(("requirepass", "pass:"), r"\brequirepass |-pass(?:in|out|word)? pass:"),
    _Rule(("echo",), r"\becho (?:-n )?", r"\S{1,200}+(?= ?\|[^\n]{0,100}?(?:(?-i:sudo -S)|-password-stdin))"),
    _Rule(("machine",), r"\bmachine \S{1,100}+\s{1,9}login \S{1,100}+\s{1,9}password "),
    # Prose: "my password is hunter2", but not "the password is wrong."
    _Rule(
        _NAME_PARTS,
        rf"{_NAME}{_CLOSERS}(?:(?: for [^\s:]{{1,30}}+(?: [a-z]{{1,20}}+)?)? is(?: now)?:?"
        r"""| was| are| to|'?s| [|–-]| est?| é| ist)?[ \t,](?=["'`]?[a-z_:-]{0,40}[0-9@#$%*])""",
        r"\S{6,}+",
    ),
    _Rule(_PASSWORD, rf"(?:{'|'.join(_PASSWORD)})[^\n]{{0,30}}?", _LIKE_A_PASSWORD),
    _Rule(("password",), "", rf"{_LIKE_A_PASSWORD}(?=\S? (?:as|is|for) (?:the |my |your )?password)"),
    _Rule((" / ",), r"(?:(?<!\S)(?:admin|root)|@[\w.-]{3,60}+) / (?=[a-z]{0,40}[0-9@#$%*])", r"\S{6,}+"),
    # With no such word before it, hexadecimal is more often a commit, a checksum or an id.
    _Rule(
        ("key", "token", "secret"),
        r"(?:\bkey|apikey|token|secret)\b[^\n]{0,30}?(?<![\w/-])",
        r"(?:[0-9a-f]{32,}+|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4})\b",
    ),
)
_KEYWORDS = frozenset(word for rule in _RULES for word in rule.keywords)

_MIN_KNOWN_CHARS = 12
_MIN_RANDOM_CHARS = 20
_LONG_RUN = re.compile(rf"[A-Za-z0-9+/_=-]{{{_MIN_RANDOM_CHARS},}}+")
_HEXADECIMAL = re.compile(r"(?<![A-Za-z0-9])(?:0x)?(?:[0-9a-f]{4,}+|[0-9A-F]{4,}+)(?![A-Za-z0-9])")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")


def mask_secrets(text: str) -> str:
    lower = text.lower()
    if "private key" in lower:
        text = _PRIVATE_KEY.sub(f"{MASK} ", text)
    long_words = " ".join(word for word in text.split() if len(word) >= _MIN_KNOWN_CHARS)
    if _KNOWN_TOKEN.search(long_words):
        text = _KNOWN_TOKEN.sub(MASK, text)
    present = {word for word in _KEYWORDS if word in lower}
    for rule in _RULES if present else ():
        if not present.isdisjoint(rule.keywords):
            text = _pattern(rule).sub(rf"\1{MASK}", text)
    if _LONG_RUN.search(long_words):
        text = _LONG_RUN.sub(lambda run: MASK if _looks_random(run[0]) else run[0], text)
    return text


@cache
def _pattern(rule: _Rule) -> re.Pattern[str]:
    return re.compile(f"({rule.before})(?!{_NOT_A_SECRET})(?:{rule.secret})", re.IGNORECASE)


def _looks_random(run: str) -> bool:
    """High Shannon entropy, and in pieces too short to be words: a long name or path has the entropy too."""
    pieces = _PIECE.findall(_HEXADECIMAL.sub("", run))
    characters = "".join(pieces)
    size = len(characters)
    if size < _MIN_RANDOM_CHARS or size < 0.85 * len(run) - 12:
        return False
    entropy = -sum(count / size * log2(count / size) for count in Counter(characters).values())
    unmarked_breaks = len(pieces) - sum(map(run.count, "/_-"))
    return entropy >= 0.8 * log2(min(size, 32)) and unmarked_breaks >= 0.3 * size
