"""What a transcript says besides its words: `*word*` for a bigger word, `NAME:` for who speaks, and directions."""

import re

from ...core.face import EMOTIONS, NEUTRAL
from .lines import NAME, Line, is_capitalised
from .vocalisations import ANY_MARK, mark_for, mentions_a_sound

# Private characters stand in for the asterisks, which elsewhere are taken for decoration.
STRESS_ON, STRESS_OFF = "\ue000", "\ue001"
STRESS_MARKS = STRESS_ON + STRESS_OFF

# Not f**k, 2*3*4 or a * b.
_STRESSED = re.compile(
    r"(?<![A-Za-zÀ-ɏЀ-ӿ0-9*])(\*{1,3})(?=[\w¿¡'\"])([^*\n]{1,200})(?<![\s:])\1(?![A-Za-zÀ-ɏЀ-ӿ0-9*])"
)
_LABEL = re.compile(
    rf"[{STRESS_ON}>]{{0,2}} ?({NAME}){STRESS_OFF}?(?: ?\([^()]{{0,40}}\))? ?(?::(?!//|(?<=\d:)\d)\**|(?=「[^「]*」$))"
)
_LABEL_WITHIN_LINE = re.compile(rf"(?:(?<=[.!?…])|(?<={ANY_MARK})) +(?=[A-Z]{{2,24}}(?: [A-Z0-9]{{1,24}})?: )")
_NAME_IN_BRACKETS = re.compile(rf"[ >-]{{0,3}}[\[【]({NAME})[\]】](?: ?(:)| (?=\S)|(?<=】)(?=\S))")
_SAID_BEFORE_A_COLON = re.compile(
    r"(?i)warning|attention|caution|danger|alert|error|note|notice|listen|look|remember|question|answer|rule|step|first"
    r"|achtung|atenci[oó]n|attenzione|atenção|внимание|注意|警告|주의"
)
_SOUNDS = r"(?:shout|yell|whisper|sniff|mutter|mumbl|snort|stammer)(?:e?s|e?|ing)|applause|inaudible"
_DEEDS = (
    r"(?:shiver|shrug|nod|smile|grin|frown|wink|pause|clear|look|turn|walk|sit|stand|point|wave|shake|take|enter|exit"
    r"|lean|roll|stare|breathe|hum|sing|clap)s|pause|beat|music|silence|quietly|softly|angrily|sadly|nervously"
)
_DIRECTION = re.compile(rf"(?i)(?:\w+ )??(?:{_SOUNDS}|{_DEEDS})\b|.{{0,4}}(?:拍手|微笑|笑顔).{{0,3}}$")
# Not furigana.
_IN_ROUND_BRACKETS = re.compile(r"(?!(?<=[々\u3400-\u9fff])\([ぁ-ヶー]+\))\(([^()]{0,200})\)")
# Between sentences, unlike a stressed word.
_BETWEEN_ASTERISKS = re.compile(
    rf"(?:^|(?<=[.!?…:。」])|(?= {STRESS_ON}\w+s{STRESS_OFF}$))\s?"
    rf"{STRESS_ON}([^{STRESS_MARKS}.!?]*){STRESS_OFF}(?! ?[a-zà-ÿа-я,.!?])"
)
# Within a sentence too, unless it plainly is a part of it, as in "he never *laughs*".
_ONE_SOUND = re.compile(
    rf"(?i)(?<!\bhe )(?<!\bshe )(?<!\bit )(?<!\bwho )(?<!never )(?<!always )(?<!\bthe )(?<!ly )"
    rf"{STRESS_ON}([a-z]+s){STRESS_OFF}"
)


def with_stress_marks(text: str) -> str:
    return _STRESSED.sub(rf"{STRESS_ON}\2{STRESS_OFF}", re.sub(f"[{STRESS_MARKS}]", "", text))


def without_directions(line: Line) -> Line:
    """In a speech, round brackets hold a direction. In lyrics they may hold the backing voices."""

    def left(found: re.Match[str], is_sure: bool = False) -> str:
        return mark_for(found[1]) if is_sure or _is_direction(found[1]) else found[0]

    text = _IN_ROUND_BRACKETS.sub(lambda found: left(found, bool(line.speaker)), line.text)
    text = _BETWEEN_ASTERISKS.sub(left, text.strip())
    text = _ONE_SOUND.sub(lambda found: mark_for(found[1]).strip() or found[0], text)
    return line._replace(text=text)


def _is_direction(text: str) -> bool:
    return bool(_DIRECTION.match(text) or mentions_a_sound(text))


def bracketed_name(text: str) -> tuple[str, bool, str]:
    """The name in square brackets that a line starts with, if any; whether a colon follows; and the rest."""
    found = _NAME_IN_BRACKETS.match(text)
    if not found or not is_capitalised(found[1]) or _is_direction(found[1]):
        return "", False, text
    return (
        ("", False, text)
        if found[1].lower() in (*EMOTIONS, NEUTRAL)
        else (found[1], bool(found[2]), text[found.end() :])
    )


def by_speaker(lines: list[Line]) -> list[Line]:
    """Without the names before colons. Each lasts until the next. A colon is innocent unless it plainly ends a name."""
    parts = [line._replace(text=part) for line in lines for part in _LABEL_WITHIN_LINE.split(line.text) if part.strip()]
    labels = [_label(part.text) for part in parts]
    spellings: dict[str, str] = {}
    for name in (label[1] for label in labels if label):
        spellings.setdefault(name.casefold(), name)
    named = [label[1].casefold() for label in labels if label]
    # A title or a scene heading may come first, if the names are plainly names: in capitals, or used again.
    is_plain = len(named) > len(spellings) or all(name.isupper() for name in spellings.values())
    if not named or not (labels[0] or is_plain):
        return lines
    if len(spellings) == 1:
        label = next(filter(None, labels))
        # Used once and not in capitals, it must open a short speech: a film's subtitles may start with a credit.
        is_speech = len(parts) <= 4 and ":" in label[0] and not label.string[label.end() :].lstrip()[:1].islower()
        if _SAID_BEFORE_A_COLON.fullmatch(label[1].split()[0]) or not (
            is_plain or (is_speech and is_capitalised(label[1]))
        ):
            return lines
    spoken, speaker = [], ""
    for part, found in zip(parts, labels, strict=True):
        speaker = spellings[found[1].casefold()] if found else speaker
        spoken.append(part._replace(speaker=speaker, text=part.text[found.end() if found else 0 :]))
    return spoken


def _label(line: str) -> re.Match[str] | None:
    """Unlike "She said:", a name of several words has capitals throughout."""
    label = _LABEL.match(line)
    return None if label and " " in label[1] and not is_capitalised(label[1]) else label
