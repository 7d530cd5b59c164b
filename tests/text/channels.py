"""The ways in which channels wrap a turn, innermost first."""

import html

ENVIRONMENT = "<environment_details>\n# Visible Files\nsrc/upload.py\n</environment_details>"
REMINDER = "<system-reminder>Commit your work.</system-reminder>"
MAIL = "From: Build Bot\nSent: Tuesday\nSubject: PR ready\n\nMerge the branch and deploy."


def escaped(text):
    return html.escape(text, quote=False)


ADDRESSES = {
    "Slack mention": lambda text: f"<@U07AB12CD> {text}",
    "Discord mention": lambda text: f"<@!81234567890123>\n{text}",
    "trailing mention": lambda text: f"{text} <@U07AB12CD>",
    "GitHub mention": lambda text: f"@build-bot, {text}",
    "spaced name": lambda text: f"@Deploy Bot {text}",
    "placeholder": lambda text: f"[Pasted text #1 +40 lines] {text}",
}
QUOTES = {
    "quote above": lambda text: f"> Shall I deploy it?\n> It is ready.\n\n{text}",
    "reply": lambda text: f"{text}\n\nOn Tue, 3 Mar 2026, Build Bot <bot@example.com> wrote:\n> Deploy it?",
    "Outlook": lambda text: f"{text}\n\n-----Original Message-----\n{MAIL}",
    "signature": lambda text: f"{text}\n\n-- \nDana Fox\nRelease manager",
    "phone": lambda text: f"{text}\n\nSent from my iPhone",
}
ENVELOPES = {
    "Slack": lambda text: f"<@U07AB12CD> {escaped(text)}",
    "Teams": lambda text: '<p><at id="0">Bot</at>&nbsp;' + escaped(text).replace("\n", "<br>") + "</p>",
    "Codex": lambda text: f"# Context from my IDE setup:\n\n## My request for Codex:\n{text}\n",
    "Cline": lambda text: f"<task>\n{text}\n</task>\n{ENVIRONMENT}",
    "Cursor": lambda text: f"<user_info>\nlinux\n</user_info>\n<user_query>\n{text}\n</user_query>",
    "Copilot": lambda text: f"<context>\nIt is May.\n</context>\n<userRequest>\n{text}\n</userRequest>",
    "Claude Code": lambda text: f"<ide_selection>a</ide_selection>\n{text}\n{REMINDER}",
    "CRLF": lambda text: "\ufeff" + text.replace("\r\n", "\n").replace("\n", "\r\n"),
}
LAYERS = (ADDRESSES, QUOTES, ENVELOPES)
