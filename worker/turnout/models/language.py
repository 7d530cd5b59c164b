"""Tells whether a turn is in another language than English, so that its rewrite may be a translation.

It takes evidence of another language. That a turn does not look English is not enough: typos do that too.
"""

import re

_ENGLISH = """
    about add after again all and any are back been before but can change check could did does dont fix for
    from get has have how is it its just like make need new not now only our out please run should some still
    than that the their them then there these they this use very want what when where which why will with
    work would yes you your
"""
# The commonest words of languages that are often typed without accents. All are rare in English.
_FOREIGN = {
    "Czech, Polish": "ale ano czy dobrze jak jest jsem nie prosim prosze sie tak teraz zrob",
    "Dutch": "alsjeblieft deze een graag het ik maak maar naar niet nog voor waarom zijn",
    "French": "alors aussi avec cela ces cette dans des du elle encore est et fais fait faut je la le les "
    "maintenant mais merci moi ne nous oui pas peux pour pourquoi qui quoi sont sur toujours tout tu un "
    "une vas veux vous",
    "German": "aber alles auch auf bitte danke das dem den der ein eine einen ich ist ja jetzt kannst mach "
    "mit nein neu nicht noch oder sind und warum weiter wie wir zu",
    "Hindi": "abhi aur hai hain karo kya kyu mujhe nahi raha yeh",
    "Indonesian": "apa bisa buat dan dengan ini itu kenapa lanjut nya saya sudah tidak tolong untuk yang",
    "Italian": "adesso anche che della di fai gli grazie il perche procedi puoi questo sono vai",
    "Nordic": "att det ikke inte jag jeg och og tack takk",
    "Portuguese": "agora ainda ao da ele em essa esse eu faca foi isso nao obrigado pode qual quero seguir "
    "siga sim tem tudo uma vamos voce",
    "Spanish": "ahora bien como con cual de el en es eso esta este esto gracias haz hazlo las lo los muy "
    "para pero por porque puedes que quiero se si sigue una",
    "Turkish": "ama bir bu bunu daha devam evet icin ile lutfen neden tamam yok",
}
_ENGLISH_WORDS = frozenset(_ENGLISH.split())
_FOREIGN_WORDS = frozenset(" ".join(_FOREIGN.values()).split())
_LETTERS = re.compile(r"[^\W\d_]+")


def is_foreign(text: str, earlier: str = "") -> bool:
    """A turn with no sign of any language is taken to be in that of the `earlier` ones."""
    words = _LETTERS.findall(text.casefold())
    english = sum(word in _ENGLISH_WORDS for word in words)
    listed = sum(word in _FOREIGN_WORDS for word in words)
    accented = sum(not word.isascii() for word in words)
    # A short word of another language may be a typo, so a long turn needs several.
    if 2 * accented + listed > english and (accented or 5 * listed >= len(words)):
        return True
    return not english and bool(earlier) and is_foreign(earlier)
