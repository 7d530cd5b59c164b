"""Removes quoted lines, quoted and forwarded mail, and signatures."""

from __future__ import annotations

import re

from turnout.text.code import outside_fences

_QUOTED = re.compile(r" ?>(?![=_.<(:])(?!.*</\w+>$)")
# These begin a run of ">" lines that a program printed: npm's scripts and curl's requests.
_SCRIPT = re.compile(
    r"> (?:(?:@[\w.-]+/)?[\w.-]+@\d\S* \S"
    r"|(?:dev|build|start|test|lint)$|(?:GET|POST|PUT|PATCH|DELETE|HEAD) /)"
)
# Lines of a terminal that begin with ">": prompts, build steps and the marked line of a traceback.
_TERMINAL = re.compile(
    r">>> (?:import |from \w+ import |[\w.]+(?:[(\[]| = |$))|> {1,9}\d+ ?\||> {4}|(?:> ?){7}|> Task :"
    r"|>>? (?:--?\w|[\w.]+\(|\w+ <- )"
    r"|> (?:npm|npx|pnpm|yarn|node|git|python3?|pip|cargo|docker|kubectl|dotnet|ls|cd|curl|pytest|tsc)(?: |$)"
)
_MAIL_MARK = re.compile(
    r"^(?:-{2,40} ?(?:original (?:message|appointment)|forwarded (?:message|by .{1,80})|reply message|"
    r"ursprüngliche nachricht|original-?nachricht|weitergeleitete nachricht|"
    r"message (?:d['’]origine|original|transféré)|"
    r"mensaje (?:original|reenviado)|mensagem (?:original|encaminhada)|messaggio (?:originale|inoltrato)|"
    r"(?:oorspronkelijk|doorgestuurd) bericht|(?:исходное|пересылаемое|пересланное|"
    r"перенаправленное) сообщение|"
    r"原始邮件|原始郵件|转发的?邮件|元のメッセージ|転送メッセージ|원본 메시지|전달된 메시지) ?-{2,40}"
    r"|(?:begin forwarded message|anfang der weitergeleiteten nachricht|"
    r"début du message (?:réexpédié|transféré)|"
    r"inicio del mensaje reenviado|início da mensagem (?:reen)?(?:caminhada|encaminhada)) ?:"
    r"|[#> -]{0,10}(?:please )?(?:type your )?reply above this line.{0,20}) *$"
    r"|^(?:[_-]{5,80}\n{1,2})?\*{0,2}(?:from|von|de|da|van|от|发件人|寄件者|"
    r"差出人|보낸 사람) ?[:：].{1,200}\n"
    r"(?:.{1,200}\n){0,3}?\*{0,2}(?:date:.{1,80}\nto|sent|subject|"
    r"gesendet|betreff|envoyé|objet|"
    r"enviad[oa](?: el| em)?|asunto|assunto|"
    r"inviato|oggetto|verzonden|onderwerp|отправлено|тема|发送时间|主题|主旨|"
    r"送信日時|件名|보낸 날짜|제목) ?[:：]",
    re.I | re.M,
)
_ATTRIBUTION = re.compile(
    r"^(?:(?:On|Le|El|Em|No dia|Il) .{1,200}?(?:\n.{0,100}?)?\b(?:wrote|a écrit|escribió|escreveu|ha scritto)"
    r"|(?:Am|Op) .{1,100}? (?:schrieb|schreef) .{1,150}"
    r"|.{1,200}(?:写道|寫道|님이 작성|(?:писал|написал)(?:а|\(а\))?|пишет)"
    r"|.{1,60} (?:wrote|said|writes)(?=: *\n{1,2}>)"
    r"|.{0,10}\d.{1,150}<[^<>\s@]{1,64}@[^<>\s]{1,100}>) ?[:：] *(?:\n+|\Z)(?P<quoted>(?=>))?",
    re.M,
)
_DATED = re.compile(r"\d|@|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)")
_SIGNATURE = re.compile(
    r"\n(?:-- (?:\n.{0,200}){1,12}|(?P<dashes>--\n|[—–] ?(?=\w+(?: \w+)?\Z))"
    r"(?-i:[^\W\da-z_]).{0,60}(?:\n.{0,100}){0,5}|\*?sent using\*? <@[^<>]{1,80}>"
    r"|(?:sent from (?:my|outlook|mail|yahoo)|get outlook for|sent (?:via|with|using) (?-i:[A-Z])|"
    r"von meinem .{1,20} gesendet|"
    r"envoyé de(?:puis)? mon|enviado (?:desde mi|do meu)|inviato da|"
    r"отправлено (?:с|из) |发自我的|iPhoneから送信)"
    r"[^\n,.!?]{0,30}\.?(?: ?<http\S{1,80})?"
    r"|(?:(?:best|kind|warm) (?:regards|wishes)|regards|best|cheers|sincerely|(?:many )?thanks|thank you|"
    r"mit freundlichen grüßen|(?:viele|beste) grüße|cordialement|saludos|un saludo|atenciosamente|"
    r"cordiali saluti|"
    r"с уважением)[,.!]? ?\n{1,2}(?P<name>(?-i:[^\W\da-z_][\w.'-]{0,20}(?: [^\W\da-z_][\w.'-]{0,20}){0,3}))"
    r"(?:\n.{1,80}){0,5}"
    r"|(?:confidentiality notice|this e-?mail (?:message )?(?:and any|is confidential|"
    r"may contain))(?s:.*))\Z",
    re.I,
)
# Words that look like a name under "Thanks," but must not be lost.
_ORDER = re.compile(r"\b(?:stop|cancel|abort|wait|halt|hold|don['’]?t|not|no|please|now|also|ps)\b", re.I)
_SIGNATURE_REACH = 2000
_END = "\r"  # Free to mark a place with: line ends are all "\n" by now.


def without_quotes(text: str) -> str:
    if "\n" in text or text.endswith(":"):
        text = _without_mail(text)
    if ">" in text:
        text = outside_fences(_without_quoted_lines, text).strip()
    return _without_signature(text).strip()


def _without_signature(text: str) -> str:
    found = _SIGNATURE.search("\n" + text, max(0, len(text) - _SIGNATURE_REACH))
    if not found or "```" in found[0]:
        return text
    if (found["name"] or found["dashes"]) and _ORDER.search(found[0]):
        return text
    # "Thanks," over a name may be the whole message.
    if found["name"] and found.start() == 0:
        return text[: found.start("name") - 1].rstrip(",\n ")
    return text[: found.start()]


def _without_mail(text: str) -> str:
    ended = False

    def above_mail(prose: str) -> str:
        nonlocal ended
        if ended or (":" not in prose and "：" not in prose and "--" not in prose and "line" not in prose):
            return prose
        ends = [
            found.start()
            for found in _ATTRIBUTION.finditer(prose)
            if found["quoted"] is None and _DATED.search(found[0])
        ]
        if mark := _MAIL_MARK.search(prose):
            ends.append(mark.start())
        if ends:
            ended = True
            prose = prose[: min(ends)] + _END
        # Above ">" lines only the attribution goes, since the reply may be below them.
        return _ATTRIBUTION.sub(lambda found: found[0] if found["quoted"] is None else "", prose)

    return outside_fences(above_mail, text).partition(_END)[0].strip()


def _without_quoted_lines(text: str) -> str:
    kept, in_script, just_named = [], False, False
    for line in text.split("\n"):
        if not _QUOTED.match(line) or in_script or _SCRIPT.match(line) or _TERMINAL.match(line):
            kept.append(line)
        just_named = bool(_SCRIPT.match(line)) or (just_named and not line)
        in_script = just_named or (in_script and line.startswith(">"))
    return "\n".join(kept)
