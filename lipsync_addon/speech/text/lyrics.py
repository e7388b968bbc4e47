"""Takes out of pasted lyrics what nobody sings: section heads, repeat marks, credits and chords."""

import re

from .markup import STRESS_MARKS
from .tokens import HAN, KANA
from .vocalisations import mark_for

_SECTIONS = (
    r"(?:(?:pr[eé]|post)[- ]?)?(?:chorus|refrain|refr[aã]o|estribillo|ritornello)|pre[- ]?(?:coro|hook)|verse|intro"
    r"|outro|interlude|instrumental|couplet|strophe|estrofa|estrofe|strofa|verso|interludio|zwischenspiel|kehrreim"
    r"|припев|куплет|бридж|проигрыш|вступление|предприпев"
    r"|(?:大|ラス|落ち)?サビ|[a-d] ?メロ|イントロ|アウトロ|間奏|前奏|後奏|[0-9]番"
    r"|副歌|主歌|导歌|導歌|间奏|尾奏|桥段|橋段"
    r"|후렴구?|[0-9] ?절|간주|전주|브릿지|코러스"
)
# These are also words that a line could consist of.
_DOUBTFUL_SECTIONS = (
    r"bridge|hook|coro|(?:guitar |piano )?solo|break|drop|rap|coda|ending|final|pont|puente|ponte|part|parte"
)
_AGAIN = (
    r"repeat(?: the)?|r[ée]p[ée]ter|repetir|repite|repete|se repite|ripet[ei]|wiederhol(?:en|ung)|повтор(?:ить)?"
    r"|[くク繰]り?[返か]え?し|リピート|重复|重複|반복"
)
_TIMES = r"(?:[x×х*] ?[0-9]{1,2}|[0-9]{1,2} ?(?:[x×х]|times|fois|veces|vezes|volte|mal|раза?|回|遍|次|번))"
_NUMBER = r"(?:[0-9]{1,2}|[ivx]{1,4}|one|two|three|four|[a-d])"
_ORDER = r"(?:[0-9](?:st|nd|rd|th|er|e|ème|[oa.]|-?й)?|first|second|third|last|final|dernier|premier)"


def _head(sections: str) -> str:
    again = rf"(?:{_AGAIN}|{_TIMES})"
    return rf"(?:{again} ?)?(?:{_ORDER} ?)?(?:{sections})(?: ?{_NUMBER})?(?:[ ,:]{{0,3}}[(\[]?{again}[)\]]?){{0,2}}"


_DECORATION = " -–—=*#_~※★☆▼■●◆"
_SURE_HEAD = re.compile(rf"(?i){_head(_SECTIONS)}|(?:{_AGAIN}) ?(?:{_TIMES}|to fade|and fade)|[くク繰]り?返し|リピート")
_ANY_HEAD = _head(f"{_SECTIONS}|{_DOUBTFUL_SECTIONS}")
_DOUBTFUL_HEAD = re.compile(rf"(?i){_ANY_HEAD}|{_AGAIN}|{_TIMES}")
_LABEL = re.compile(rf"(?i)^{_ANY_HEAD} ?:|^(?:{_DOUBTFUL_SECTIONS}) [0-9]$|^【[^【】]{{1,40}}】(?![はがをにのと])")
_HEAD_IN_BRACKETS = re.compile(
    rf"(?i)[(<{{【〈《] ?[※*★]? ?(?:{_ANY_HEAD}(?: ?[:-][^()]{{0,40}})?"
    rf"|(?:{_AGAIN}) ?{_TIMES}?|{_TIMES}|bis|ter) ?[)>}}】〉》]"
)
_TIMES_AT_END = re.compile(r"(?i)(?<![0-9] )(?:(?<![a-z0-9])x|×) ?[0-9]{1,2}$|(?<= )[0-9][x×]$")
# Square brackets hold heads, chords and sound effects, unless they hold furigana.
_SQUARE_BRACKETS = re.compile(rf"(?!(?<=[{HAN}])\[[{KANA}ー]+\])\[([^\[\]]{{0,80}})\]")

_ROLES = (
    r"lyrics|words|music|written|writers?(?:\(s\))?|songwriters?|composers?|composed|produced|producers?|arranged"
    r"|performed|paroles|musique|auteurs?|compositeurs?|letra|m[uú]sica|autor(?:es)?|compositor(?:es)?|composição"
    r"|testo|autori|text|musik|komponist|слова|музыка|автор|текст|artist|album"
    r"|title|translation|capo|tuning|key|bpm"
    r"|作[詞词]|作曲|[編编]曲|[詞词]|曲|歌|唄|歌手"
    r"|演唱|原唱|制作人|製作人|작사|작곡|편곡|노래"
)
_CREDIT = re.compile(
    rf"(?i:(?:{_ROLES})(?:(?: ?[&/・,、] ?| and | et | y | e | und | и )?(?:{_ROLES})){{0,3}})"
    r"(?: ?:| (?:[Bb]y|par|de|di|von)(?: ?:| [A-ZÀ-Þ]\S* [A-ZÀ-Þ][^.!?]*$))"
    r"|(?i:(?:lyrics|written|composed|produced|arranged) by)(?: ?:| [A-Z][^\s.!?]*$)"
    r"|(?:作[詞词曲]|[編编]曲|작사|작곡|편곡)[ /・]"
    r"|(?i:©|℗|copyright (?:©|\(c\)|[0-9])|lyrics (?:©|licensed|powered)|https?://\S+$|www\.\S+$|capo [0-9]"
    r"|[0-9]+ contributors?|you might also like$|[0-9]*embed$)"
)
_QUALITY = r"(?:maj|min|dim|aug|sus|add|[mM+°#b()]|[0-9]){0,8}"
_CHORD = re.compile(rf"\(?[A-H][#b♯♭]?{_QUALITY}(?:/[A-H][#b♯♭]?)?\)?|N\.?C\.?")
_SOLFA_CHORD = re.compile(rf"(?i:do|r[eé]|mi|fa|sol|la|si)([#b]?{_QUALITY})")
_TABLATURE = re.compile(r"[A-Ga-g] ?\|?[-0-9|hpbx/\\~]*---[-0-9|hpbx/\\~]*")
_LONGEST_NOTE = 200


def only_sung(lines: list[str]) -> list[str]:
    """What is left of each line. "Bridge" or "Am" is a head or a chord only in a text that plainly has others."""
    notes = [line.strip(_DECORATION + STRESS_MARKS)[:_LONGEST_NOTE] for line in lines]
    has_heads = any(_SURE_HEAD.fullmatch(note) or _LABEL.match(note) for note in notes)
    has_chords = any(len(_chords(note)) > 1 and re.search(r"[^\s,-]{2}|  ", note) for note in notes)  # unlike "A B C"
    sung = []
    for line, note in zip(lines, notes, strict=True):
        is_head = has_heads and (_SURE_HEAD.fullmatch(note) or _DOUBTFUL_HEAD.fullmatch(note))
        if is_head or _CREDIT.match(note) or _TABLATURE.fullmatch(note):
            line = ""
        line = _SQUARE_BRACKETS.sub(lambda found: mark_for(found[1]).strip(), line)
        line = _HEAD_IN_BRACKETS.sub(" ", _LABEL.sub("", line.strip(_DECORATION))).strip()
        line = _TIMES_AT_END.sub("", line)
        sung.append("" if has_chords and _chords(line[:_LONGEST_NOTE]) else line)
    return sung


def is_head_or_chords(name: str) -> bool:
    return bool(_SURE_HEAD.fullmatch(name) or _DOUBTFUL_HEAD.fullmatch(name) or _chords(name))


def _chords(line: str) -> set[str]:
    """None unless the line has nothing else."""
    names = set(re.findall(r"[^\s|,-]+", _TIMES_AT_END.sub("", _LABEL.sub("", line)))) - {"/", "%"}
    solfa = [_SOLFA_CHORD.fullmatch(name) for name in names]
    in_solfa = all(solfa) and any(chord and chord[1] for chord in solfa)  # unlike "la la la"
    return names if in_solfa or all(map(_CHORD.fullmatch, names)) else set()
