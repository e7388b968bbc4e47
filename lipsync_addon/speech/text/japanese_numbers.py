"""Japanese numbers as kana, with the changes that they and their counters make to each other."""

import re

from .counting import MOST_DIGITS, one_by_one, parse
from .tokens import DIGITS

_KANJI_DIGITS = "〇一二三四五六七八九"
_ONES = ("ぜろ", "いち", "に", "さん", "よん", "ご", "ろく", "なな", "はち", "きゅう")
_POWERS = {"兆": (10**12, "ちょう"), "億": (10**8, "おく"), "万": (10**4, "まん"), "千": (1000, "せん")}
_POWERS |= {"百": (100, "ひゃく"), "十": (10, "じゅう")}
_COUNTERS = {
    "つ": "つ", "人": "にん", "日": "にち", "日間": "にちかん", "月": "がつ", "年": "ねん", "年間": "ねんかん",
    "時": "じ", "時間": "じかん", "分": "ふん", "分間": "ふんかん", "秒": "びょう", "週間": "しゅうかん",
    "週": "しゅう", "円": "えん", "歳": "さい", "才": "さい", "個": "こ", "回": "かい", "階": "かい", "本": "ほん",
    "匹": "ひき", "杯": "はい", "発": "はつ", "歩": "ほ", "泊": "はく", "冊": "さつ", "枚": "まい", "台": "だい",
    "番": "ばん", "度": "ど", "点": "てん", "頭": "とう", "体": "たい", "曲": "きょく", "件": "けん", "軒": "けん",
    "名": "めい", "羽": "わ", "話": "わ", "倍": "ばい", "位": "い", "通": "つう", "着": "ちゃく", "足": "そく",
    "周": "しゅう", "章": "しょう", "世紀": "せいき", "%": "ぱーせんと",
    **{f"{mark}月": "かげつ" for mark in "ヶケかカヵ箇"},
}  # fmt: skip
_DAYS = "ふつか みっか よっか いつか むいか なのか ようか ここのか とおか"
_THINGS = "ひとつ ふたつ みっつ よっつ いつつ むっつ ななつ やっつ ここのつ"
_NATIVE = {
    "にん": {1: "ひとり", 2: "ふたり"},
    "つ": dict(enumerate(_THINGS.split(), 1)),
    "にち": {**dict(enumerate(_DAYS.split(), 2)), 14: "じゅうよっか", 20: "はつか", 24: "にじゅうよっか"},
}
_NATIVE["にちかん"] = {number: days + "かん" for number, days in _NATIVE["にち"].items()}
_ALSO = {
    (1, "にち"): "ついたち",
    (20, "さい"): "はたち",
    (0, ""): "れい",
    (4, ""): "し",
    (7, ""): "しち",
    (9, ""): "く",
}
# Tried in order on `number-counter`.
_OLDER_DIGITS = (
    ("よん-(?=にん|ねん|えん|じ)", "よ"), ("よん-(?=がつ)", "し"), ("なな-(?=がつ|じ$)", "しち"),
    ("きゅう-(?=がつ|じ|にち)", "く"),
)  # fmt: skip
_JOINS = (
    ("(?:(?<=[いは])ち|(?<=じゅ)う)-(?=[かきくけこさしすせそたちつてとはひふへほ])", "っ-"),
    ("(?<=[ろゃ])く-(?=[かきくけこはひふへほ])|(?<=じゅ)う-(?=ぱ)", "っ-"),
    ("(?<=[^よ]ん)-ほん", "ぼん"), ("(?<=[^よ]ん)-ひ", "び"), ("(?<=[^よ]ん)-はい", "ばい"), ("(?<=さん)-せん", "ぜん"),
    ("(?<=よん)-(?=ほん|ひ|はい)", ""), ("(?<=[っん])-は", "ぱ"), ("(?<=っ)-ひ", "ぴ"), ("(?<=[っん])-ふ", "ぷ"),
    ("(?<=[っん])-ほ", "ぽ"),
)  # fmt: skip

NUMERAL = re.compile(rf"(?:{DIGITS}[千万億兆]*){{1,4}}|[{_KANJI_DIGITS}{''.join(_POWERS)}]{{1,24}}|何")
COUNTER = re.compile("|".join(sorted(_COUNTERS, key=len, reverse=True)))


def say(numeral: str, counter: str = "") -> list[str]:
    """The ways to say a NUMERAL and its COUNTER, likeliest first."""
    after = _COUNTERS.get(counter, "")
    if numeral == "何":
        return [_joined("なん", after)]
    if re.fullmatch(DIGITS, numeral):
        whole, mark, fraction, _ = parse(numeral)
        if len(whole) > MOST_DIGITS or (whole[0] == "0" and len(whole) > 1 and mark != ":"):
            return [one_by_one(whole + fraction, _ONES) + after]
        if mark == ":":
            return [say(str(int(whole)), "時")[0] + say(str(int(fraction[:2])), "分")[0] * bool(int(fraction[:2]))]
        if fraction:
            return [_joined(_joined(_cardinal(int(whole)), "てん") + one_by_one(fraction, _ONES), after)]
    number = _value(numeral)
    usual = _NATIVE.get(after, {}).get(number) or _joined(_cardinal(number), after)
    return [usual, _ALSO[number, after]] if (number, after) in _ALSO else [usual]


def _value(numeral: str) -> int:
    """Of 二千二十四, 二〇二四 or 3万5,000."""
    total = group = digits = 0
    for character in numeral:
        if character in _POWERS:
            power = _POWERS[character][0]
            if power < 10**4:
                group += (digits or 1) * power
            else:
                total, group = total + (group + digits or 1) * power, 0
            digits = 0
        elif character.isdigit() or character in _KANJI_DIGITS:
            digits = (10 * digits + max(_KANJI_DIGITS.find(character), "0123456789".find(character))) % 10**16
    return total + group + digits


def _cardinal(number: int) -> str:
    for power, name in _POWERS.values():
        if number >= power:
            count, rest = divmod(number, power)
            head = name if count == 1 and power < 10**4 else _joined(_cardinal(count), name, _JOINS)
            return head + _cardinal(rest) * bool(rest)
    return _ONES[number]


def _joined(number: str, counter: str, joins: tuple[tuple[str, str], ...] = _OLDER_DIGITS + _JOINS) -> str:
    kana = f"{number}-{counter}"
    for pattern, replacement in joins:
        kana = re.sub(pattern, replacement, kana)
    return kana.replace("-", "")
