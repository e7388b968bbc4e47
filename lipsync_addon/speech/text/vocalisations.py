"""Finds the laughs, screams and their kin that a transcript names or spells out."""

import re

from ...core.vocalisations import KINDS

CRY = "cry"  # as in "aaah", which the sound may show to be a scream, a sigh or only a vowel
# While the rest of a line is read, a private character stands for each that was named.
MARKS = {chr(0xE010 + number): kind for number, kind in enumerate(KINDS)}
ANY_MARK = f"[{''.join(MARKS)}]"

_ENDING = "(?:e?s|e?d?|ing|[bpt]ing|ter)"
_NAMES = {
    "laugh": rf"(?:laugh|chuckl|giggl|cackl|snicker|snigger|chortl|guffaw|scoff){_ENDING}|rires?|rit|risas?|r[ií]e"
    r"|risos|risat[ae]|lacht|lachen|сме[её]тся|смех|.{0,6}(?:笑|웃).{0,4}",
    "scream": rf"(?:scream|shriek|screech|squeal|wail|howl){_ENDING}|crie|grit[ao]s?|urla|schreit|кричит|крик"
    r"|.{0,6}(?:悲鳴|叫|비명).{0,4}",
    "sob": rf"(?:sob|weep|whimper|sniffl){_ENDING}|cr(?:ies|ying)|pleure|sanglots?|llora|solloz[ao]s?|chora|piange"
    r"|weint|schluchzt|плачет|.{0,6}(?:泣|嗚咽|哭|울음|흐느).{0,4}",
    "sigh": rf"(?:sigh|exhal){_ENDING}|soupir[es]?|suspir[ao]s?|sospir[ao]|seufzt|вздыхает|вздох"
    r"|.{0,6}(?:ため息|溜め?息|叹气|嘆氣|한숨).{0,4}",
    "gasp": rf"(?:gasp|inhal){_ENDING}|.{{0,6}}息を[の呑飲]む",
    "pant": rf"(?:pant|wheez){_ENDING}|(?:breath(?:es|ing) (?:heavily|hard)|heavy breathing)|halète|jadea|keucht"
    r"|.{0,6}(?:息切れ|荒い息|喘).{0,4}",
    "yawn": rf"yawn{_ENDING}|b[aâ]ille|bostez[ao]|boceja|sbadiglia|gähnt|зевает"
    r"|.{0,6}(?:あくび|欠伸|哈欠|하품).{0,4}",
    "cough": rf"(?:cough|sneez|chok){_ENDING}|clears (?:\w+ )?throat|tousse|tose|tosse|tossisce|hustet|кашляет"
    r"|.{0,6}(?:咳|せき[払こ]|くしゃみ|기침).{0,4}",
    "grunt": rf"(?:grunt|groan|moan){_ENDING}|.{{0,6}}(?:うめ[きく]|呻).{{0,4}}",
    "roar": rf"(?:roar|growl|snarl){_ENDING}|.{{0,6}}(?:咆哮|唸|吠).{{0,4}}",
    "breath": r"breath(?:es|ing)?(?: in)?",
}
_NAME = "|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items())
# The crowd's laugh is not the speaker's, and "hear me roar" is sung.
_SUNG = r"\b(?:i|me|my|you|your|we|don.t)\b"
_NOT_THE_SPEAKER = r"\b(?:audience|crowd|people|others|track|wind|engine|t[iy]res|fire|door|metal|wood)\b|微笑|笑顔"
# What may come before the name, unlike the words of "stops laughing" or "hitches up his pants".
_MANNER = (
    r"(?-i:[A-Z][\w'’]+)|\w+(?:ly|ous|ful|al|ed)|s?he|man|woman|both|a|an|and|then|starts|begins|to|lets|bursts|out"
    r"|into|deep|heavy|soft|loud|long|short|small|big|little|evil|dry|sharp|quiet|weary|bitter|light|low"
)
_NAMED = re.compile(
    rf"(?i)(?!.*(?:{_SUNG}|{_NOT_THE_SPEAKER})|stops|tr[yi]) ?(?:(?:{_MANNER}),? ){{0,3}}?(?:{_NAME})"
    r"(?:,? [\w'’]+){0,4}[.!]? ?"
)
_MENTIONED = re.compile(rf"(?i)(?!.*{_SUNG})(?:[\w'’]+ ){{0,3}}?(?:{_NAME})\b")
_SPELLINGS = {
    "laugh": r"(?:[bm]?w|mu)?a?(?:h+[aá]+){2,}h?|(?:h+e+){2,}h?|(?:hi){3,}|(?:ho){3,}|(?:j[aei]){3,}|(?:а?х[аеи]){2,}"
    r"|[あアわワがガぎギゃャ]{0,2}(?:[はハ][っッ]?){3,}|[あアわワ][っッ]?(?:[はハ][っッ]?){2}|[うウえエいイおオ]?[ふフへヘひヒほホ]{3,}[っッ]?"
    r"|[うウ][ふフ]{2}[っッ]?|[えエ][へヘ]{2}[っッ]?|[ふフ]{2}[っッ]|(?:[くク][すス]){2}|[哈呵嘿嘻]{2,}|[하호히]{3,}|ㅋ{2,}",
    "scream": r"a+r+g+h+|[きキぎギ][ゃャ][ーあぁアァ〜]+[っッ]?|[うウ][わワ][ーあぁアァ〜]{2,}[っッ]?",
    "sob": r"boo-?hoo|[ぐグ]す[んっ]|グス[ンッ]|(?:[しシ][くク]){2}|[うウ]?[えエ][ーぇ]+[んン]",
    "sigh": r"[はハふフ][ぁァぅゥー〜]+[っッ]?",
    "pant": r"(?:[はハぜゼ][ぁァあアぇェー][っッ]?){2,}",
    "yawn": r"[ふフ][わワぁァあ][ーぁァあア〜]+",
    "cough": r"(?:[ごゴげゲこコ][ほホ][っッんン]?){2,}|[ごゴげゲこコ][ほホ][っッんン]",
    "roar": r"gr{3,}|r+a+w+r+|[がガ][おオ][ー〜]+",
    CRY: r"a{3,}h*|a{2,}h+|a+h{2,}|а{3,}х?|[あア][あアぁァー〜]{2,}[っッ]?|啊{2,}",
}
_SPELT = re.compile("(?i)" + "|".join(f"(?P<{kind}>{spellings})" for kind, spellings in _SPELLINGS.items()))
_SYLLABLES = re.compile(r"(?i)\b(h[ae]h?|hee|ho|х[аеи])(?:[-, !]{1,2}\1\b)+")
_LONGEST = 80  # characters


def mark_for(direction: str) -> str:
    """What stands for a direction such as `laughs`. Any other leaves a space."""
    found = _NAMED.fullmatch(direction[:_LONGEST])
    return f" {chr(0xE010 + KINDS.index(found.lastgroup))} " if found and found.lastgroup else " "


def mentions_a_sound(text: str) -> bool:
    return bool(_MENTIONED.match(text[:_LONGEST]))


def with_syllables_joined(line: str) -> str:
    """Makes one word of "ha ha ha". "He, he" may be a stammer."""

    def joined(found: re.Match[str]) -> str:
        word = re.sub("[-, !]", "", found[0])
        return word if len(word) > 4 or found[1].lower() in ("ha", "ха") else found[0]

    return _SYLLABLES.sub(joined, line)


def kind_of(token: str) -> str:
    """One of KINDS, or CRY, or "" for an ordinary word."""
    found = _SPELT.fullmatch(re.sub("(?i)(?<=[ae])hh(?=[ae])", "h", token[:_LONGEST]))
    return MARKS.get(token) or (found and found.lastgroup) or ""
