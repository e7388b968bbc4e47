"""French as phones: first as spoken, then as sung, with its mute e's. Either can carry a liaison."""

import re
from functools import partial

from ..phones import Word
from .counting import Counting, read_word_or_number, with_powers
from .spelling import Spelling, as_written, latin_letters, unstretched
from .tokens import Token

_VOWELS = "aeiouyàâäéèêëîïôöùûüœ"
_V, _C = f"[{_VOWELS}]", "[bcçdfghjklmnpqrstvwxz]"
_FRONT = "[eiyéèêëîï]"
_NASAL = f"[nm](?![{_VOWELS}nmh])"
_RULES = {
    # Endings
    "aient$": "e", "(?<=[vt])ient$": "y e", "(?<=m)ent$|ents$": "a", f"(?<={_V})ent$": "|ah", "ent$": "|ah|a",
    f"(?<=^{_C})e$|(?<=^qu)e$": "ah|ah|", f"(?<=^{_C})es$": "e", "es?$": "|ah", f"(?<=^{_C})ers?$|(?<=v)ers$": "e x",
    "e[rz]$|e[rdt]s$|e[dt]$": "e", "(?<=n)[cg]s?$|[dpt]+s?$|[sxz]$": "",
    # Vowels
    "e?aux?$|e?au": "o", "(?:ue|œu?|eu)il+": "ue y", "a(?:ill|ils?$)": "a y", "e(?:ill|ils?$)": "e y", "ouill": "u y",
    f"(?<={_V})ill(?<!uill)": "y", "ill": "i y", f"oi{_NASAL}": "w e", f"oy(?={_V})": "w a y", "o[iîy]": "w a",
    f"o[uùû](?={_V})(?!es?$|ent$)": "w", "o[uùû]": "u", f"[ae]?[iîy]{_NASAL}": "e", "(?<=[iéy])en(?=s?$|tô|dr)": "e",
    f"[ae]{_NASAL}|^em(?=m)|^en(?=n[uo])": "a", "e(?=mment)": "a", f"o{_NASAL}": "o", "um$": "o m",
    f"u{_NASAL}": "ue|e|e", f"[ae]y(?={_V})": "e y", "(?<=f)ai(?=s[aoi])": "ah", "[ae][iîy]": "e",
    "œu?|oeu|e[uû]": "ue", f"(?<={_C}[rl])i(?={_V})(?!es?$|ent$)": "i y", f"[iïy](?={_V})(?!es?$|ent$)": "y|i",
    "[iîïy]": "i", "u(?=i)": "w", "[uùûü]": "ue", "[aàâä]": "a", "[oôö]": "o", "[éèêë]": "e",
    "(?<=^r)e(?=ss)|(?<=^d)e(?=ss[ou])": "ah", f"e(?=x|[cfls]$|(?![bcdfgptv][rl]|[cpt]h|gn){_C}{_C})": "e",
    f"(?<={_V}{_C})e(?={_C}{_V})": "|ah", f"(?<={_V}(?:ll|ss|nn|qu|ch))e|(?<={_V})e": "|ah", "e": "ah|ah|",
    # Consonants
    "ch(?=[rn])": "k", "s?ch|sh": "sh", "ph": "f", "gn": "n y", "c?qu?|ck": "k", f"gu(?={_FRONT})": "g",
    f"ge(?=[aoâ])|g(?={_FRONT})|j": "zh", f"cc(?={_FRONT})": "k s", f"s?c(?={_FRONT})|ç|ss": "s", "c+|k": "k",
    f"(?<=^e)x(?={_V}|h)": "g z", "x(?=iè)": "z", f"xc(?={_FRONT})|x": "k s", f"(?<={_V})s(?={_V})": "z",
    "(?<![sx])(?<!^)t(?=ion|ien[ct]|ieu|iel|ial)": "s", "(?<=m)pt": "t", "r+": "x", "h": "",
    **{f"{letter}+": letter for letter in "bdfglmnpt"}, **as_written("svwz"),
}  # fmt: skip
_EXCEPTIONS = {
    "est": "e|e s t", "es": "e", "et": "e", "eu": "ue", "femme": "f a m|f a m ah", "femmes": "f a m|f a m ah",
    "monsieur": "m ah s y ue", "messieurs": "m e s y ue", "fils": "f i s|f i l", "ville": "v i l|v i l ah",
    "villes": "v i l|v i l ah", "village": "v i l a zh|v i l a zh ah", "mille": "m i l|m i l ah",
    "million": "m i l y o", "millions": "m i l y o", "milliard": "m i l y a x", "milliards": "m i l y a x",
    "milliers": "m i l y e", "tranquille": "t x a k i l|t x a k i l ah", "six": "s i s|s i", "dix": "d i s|d i",
    "sept": "s e t", "huit": "w i t|w i", "vingt": "v e|v e t", "vingts": "v e",
    "soixante": "s w a s a t|s w a s a t ah", "doigt": "d w a", "doigts": "d w a", "longtemps": "l o t a",
    "second": "s ah g o", "seconde": "s ah g o d|s ah g o d ah", "pays": "p e i", "hier": "y e x|i e x",
    "hiver": "i v e x", "enfer": "a f e x", "amer": "a m e x", "cher": "sh e x", "fier": "f y e x|f y e",
    "super": "s ue p e x", "cet": "s e t", "sud": "s ue d", "ouest": "w e s t", "tous": "t u|t u s",
    "plus": "p l ue|p l ue s", "sens": "s a s|s a", "hélas": "e l a s", "bus": "b ue s", "donc": "d o k|d o",
    "clef": "k l e", "gentil": "zh a t i", "fusil": "f ue z i", "automne": "o t o n|o t o n ah",
    "parfum": "p a x f ue|p a x f e", "chœur": "k ue x", "écho": "e k o", "ennemi": "e n m i|e n ah m i",
    "ennemis": "e n m i|e n ah m i", "client": "k l i y a", "patient": "p a s y a", "mars": "m a x s",
    **{letter: letter for letter in "dlmnst"}, "c": "s", "ç": "s", "j": "zh|sh",
}  # fmt: skip
_LETTERS = "a bé cé dé eu effe gé ache i ji ka elle emme enne o pé ku erre esse té u vé doublevé ixe igrec zède"
_SPELLING = Spelling(_RULES, _EXCEPTIONS, latin_letters(_LETTERS))

# Most words in "-ent" are verbs, where it is silent, but most in "-ment" are not.
_SOUNDED_ENT = re.compile(
    "(?:[cdlsv]|souv|arg|cont|prés|abs|acc|tal|serp|par|différ|innoc|urg|intellig|évid|accid|présid|prud|réc|viol"
    "|excell|torr|ard|contin|ori|ress|sil|précéd|immin|perman|adolesc|indiffér|impati|consci|serg|ag|m)ent"
)
_SILENT_MENT = re.compile(".*(?:ai|or|fer|[aâ]l|nom|lu|[fs]u|cla|pri|sti|ar|sè)ment")
_LIAISONS = {"s": "z", "x": "z", "z": "z", "t": "t", "d": "t", "n": "n", "r": "x", "p": "p"}
_ALWAYS_LIAISON = re.compile(
    "[cdlmst]es|[mst]?on|[nv]o(?:u?s)|ils|elles|un|en|aux|leurs|deux|trois|dans|sans|chez|sous|très|plus|tout|est|sont"
    "|quand|bien|rien|petits?|grands?|quelques|aucun|vingt"
)
_NO_LIAISON_BEFORE = re.compile("oui|onze|y(?!eux|$)|h(?:a[iïlnrsu]|âte|éros$|o[nr][dst]|u[ir][tl])|et$|ou$")


def _say(token: Token) -> Word:
    *elided, word = unstretched(token.spelling).split("'")
    if "'".join([*elided, word]) == "aujourd'hui":
        elided, word = [], "aujourdui"
    start = tuple(phone for part in elided for phone in _elided(part))
    ways = _with_liaison(word, token.after, _ways(word))
    return _SPELLING.with_initials(token, tuple(start + way for way in ways))


def _elided(part: str) -> tuple[str, ...]:
    """The consonants before an apostrophe, which sound as they would before the missing e."""
    ways = _SPELLING.apply(part + "e")
    return ways[0][: -1 if ways[0][-1] == "ah" else None] if ways else ()


def _ways(word: str) -> Word:
    if word not in _EXCEPTIONS and _SOUNDED_ENT.fullmatch(word):
        return _SPELLING.apply(word + "s")[:1] + _SPELLING.apply(word)[:1] * (len(word) > 5)
    if _SILENT_MENT.fullmatch(word) and word != "vraiment":
        return _SPELLING.apply(word[:-2]) + _SPELLING.apply(word)[:1]
    return _SPELLING.apply(word)


def _with_liaison(word: str, following: str, ways: Word) -> Word:
    link = _LIAISONS.get(word[-1:])
    if not link or word == "et" or not re.match(f"h?{_V}", following):
        return ways
    linked = tuple((*way, link) for way in ways if way[-1] != link)
    is_usual = _ALWAYS_LIAISON.fullmatch(word) and not _NO_LIAISON_BEFORE.match(following)
    return linked + ways if is_usual else ways + linked


_SMALL = "zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize"
_TENS = {1: "dix", 2: "vingt", 3: "trente", 4: "quarante", 5: "cinquante", 6: "soixante", 8: "quatre vingt"}
_POWERS = ((10**9, "un milliard", "milliard"), (10**6, "un million", "million"), (1000, "mille", "mille"))


def _small(number: int) -> str:
    if number < 17:
        return _SMALL.split()[number]
    tens = number // 10 if number // 10 in _TENS else number // 10 - 1
    rest = number - 10 * tens
    head = "vinte" if tens == 2 and rest else _TENS[tens]  # spelled so that its t is said
    return f"{head} {'et ' * (rest in (1, 11) and tens < 8)}{_small(rest)}" if rest else head


_cardinal = with_powers(_small, *_POWERS, (100, "cent", "cent"))


def _ordinal(number: int) -> str:
    stem = re.sub("e$", "", _cardinal(number)).replace("neuf", "neuv").replace("sept", "sett").replace("vingt", "vint")
    return "premier" if number == 1 else stem + "ième"


_COUNTING = Counting(
    _cardinal,
    {"un$": "une", "premier": "première", "(?<=[sd])ix$": "i", "huit$": "hui"},
    _ordinal,
    "virgule",
    ("pour cent", "dollars", "livres", "euros"),
    "heures",
)
read = partial(read_word_or_number, _say, _COUNTING)
