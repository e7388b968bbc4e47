import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.speech.phones import NUMBER
from lipsync_addon.speech.text import LANGUAGES, numerals, read

MIXED = "aeiouhnqéñçüœł' 012,:€&(\n)本気一十人何々〇们가값ьёоя\u0301っー"
LANGUAGE = st.sampled_from(["auto", *LANGUAGES])


def said(text):
    return " ".join(" ".join(word[0]) if word else "?" for word in read(text).words)


@pytest.mark.parametrize(
    "typed",
    [
        "DON'T MOVE THE CAFE",
        "“Don’t—move… the café!”",
        "\ufeffdon't\r\n\r\n\tmove, (the) ｃａｆｅ",
        "1\n00:00:01,000 --> 00:00:02,500\n<i>Don't move</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nthe cafe",
        '1\r\n00:00:01,000 --> 00:00:02,500\r\n{\\an8}<font color="red">Don\'t move</font> the cafe\r\n',
        "WEBVTT - take 2\nKind: captions\n\nNOTE redo\nthis one\n\nintro\n00:01.000 --> 00:02.500 line:0\n"
        "<v Ann Lee>Don't <00:01.500><c.loud>move</c>\n\n00:03.000 --> 00:04.000\nthe cafe",
        "[Script Info]\nTitle: Cafe\n[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,Main,Ann,0,0,0,,"
        "{\\i1}Don't move,\\Nthe {\\k20}ca{\\k30}fe\n",
        "[00:00.000 --> 00:02.000]  Don't move the cafe",
        "\ufeff[ti:Cafe]\n[ar:Ann]\n[offset:+500]\n[00:00.20]Don't move\n[00:01.00]\n[00:02.200]the cafe",
        "[00:00.20]Don't move [00:02.20]the cafe",
        "[00:00.20]<00:00.20>Don't <00:00.60>move\n[00:02:20]the ca[00:02:50]fe",
        "[01:00]the cafe\r\n[00:59.5]Don't\r\nmove",
    ],
)
def test_english_reads_the_same_however_it_is_typed(typed):
    assert said(typed) == said("don't move the cafe") == "d ow ow2 n t m uw v dh ah k ah f ey ey2"


@pytest.mark.parametrize(
    ("numeral", "words"),
    [
        ("42", ["forty two"]),
        ("1,205", ["one thousand two hundred and five"]),
        ("1984", ["nineteen eighty four"]),
        ("1905", ["nineteen oh five"]),
        ("007", ["oh oh seven"]),
        ("21st", ["twenty first"]),
        ("90s", ["nineties"]),
        ("3.14", ["three", "point", "one", "four"]),
        ("$5.50", ["five", "dollars", "fifty"]),
        ("10:05", ["ten", "oh five"]),
        ("8%", ["eight", "percent"]),
    ],
)
def test_numerals_are_read_as_people_say_them(numeral, words):
    assert all(word in ways for word, ways in zip(words, numerals.read(numeral), strict=True))


def test_a_chorus_in_lrc_is_sung_at_each_of_its_times():
    assert said("[00:01.00][00:09.00]go home\n[00:05.00]not yet") == said("go home\nnot yet\ngo home")


def test_a_time_of_day_is_still_spoken():
    assert said("meet at 10:30") == said("meet at ten thirty")


def test_an_unknown_name_keeps_its_lip_sounds():
    assert [phone for phone in said("Meet Phlumbervap now").split() if phone in set("pbmfv")] == list("mfmbvp")


@pytest.mark.parametrize(
    "typed",
    [
        "きょうはまっちゃをのむ",
        "キョーハ マッチャヲ ノム。",
        "ｷｮｳﾊﾏｯﾁｬｦﾉﾑ",
        "Kyō ha matcha wo nomu",
        "kyouha mattyawo nomu",
    ],
)
def test_kana_and_romaji_agree(typed):
    assert said(typed) == "k y o o hh a m a ch a w o n o m uu"


def test_a_particle_may_be_said_either_way():
    assert read("は").words == [(("hh", "a"), ("w", "a"))]


def test_what_cannot_be_read_leaves_one_gap_and_is_listed():
    assert said("これは שלום γεια です") == "k o rr e hh a ? d e s uu"
    assert read("これは שלום γεια です שלום").unread == ["שלום", "γεια"]


def test_units_know_their_written_words_and_lines():
    script = read("Don’t GO, lovin' 42!\n\n[Chorus]\n学校に行く\nγεια σου\nκόσμε")
    assert script.written == ["Don’t", "GO", "lovin'", "42", "学校", "に", "行く", "γεια σου", "κόσμε"]
    assert script.owners == [0, 1, 2, 3, 4, 4, 4, 5, 6, 6, 7, 8]
    assert script.line_starts == [0, 4, 10, 11]


@pytest.mark.parametrize("text", ["", " \n", "♪ … !"])
def test_a_text_without_words_has_no_language(text):
    assert read(text) == ([], [], [], [], [], "", frozenset(), (), (), {})


def test_an_unknown_language_is_refused_with_the_choices():
    with pytest.raises(LipSyncError, match=r"xx: use auto, en, ja"):
        read("hello", "xx")


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text() | st.text("ぁあうきしっゃゎんーヴヵ aehnstyō'-019,.:$%\n") | st.text(MIXED), LANGUAGE)
def test_any_text_gives_known_phones_and_whole_words(text, language):
    script = read(text, language)
    assert all(way and set(way) <= set(NUMBER) for word in script.words for way in word)
    assert len(script.owners) == len(script.words)
    assert list(dict.fromkeys(script.owners)) == list(range(len(script.written)))
