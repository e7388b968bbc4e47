import pytest

from lipsync_addon.speech.text import read, speakers_in


def stressed(text):
    script = read(text)
    return [script.written[place] for place in sorted(script.stressed)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("*Give* me a *voice*", ["Give", "voice"]),
        ("I said **map**, not nap.", ["map"]),
        ("It is *so very good!* Yes", ["so", "very", "good"]),
        ("*don't* go\nnow", ["don't"]),
        ("これは*猫*です", ["猫"]),
        ("what the f**k, oh s**t", []),
        ("2*3*4 and a * b * c", []),
        ("* first point\n* second point", []),
        ("one *two\nthree* four", []),
        ("**Chorus**\ngo home", []),
    ],
)
def test_only_words_between_asterisks_are_stressed(text, words):
    assert stressed(text) == words


def test_asterisks_change_no_pronunciation():
    assert read("les *amis* sont *là*").words == read("les amis sont là").words


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("ANN: Hello.\nBOB: Hi.\nAnn: Well?", ("ANN", "BOB")),
        ("ANN: Hello. BOB: Hi.", ("ANN", "BOB")),
        ("**Ann:** Hello.\n**Dr. Lee** (sighing): Hi.", ("Ann", "Dr. Lee")),
        ("Scene one\nSPEAKER 1:\nHello.\nSPEAKER 2:\nHi.", ("SPEAKER 1", "SPEAKER 2")),
        ("太郎：こんにちは\n花子：はい", ("太郎", "花子")),
        ("Warning: the floor is wet.", ()),
        ("WARNING: The floor is wet.", ()),
        ("Subtitles: Ann" + "\nGo home." * 9, ()),
        ("One thing: go.", ()),
        ("ANN: Hello.", ("ANN",)),
        ("Ann: Hello.", ("Ann",)),
        ("太郎：こんにちは", ("太郎",)),
        ("太郎「こんにちは」\n花子「はい」", ("太郎", "花子")),
        ("彼は「はい」", ()),
        ("[Laughs] Oh no.\n[Sighs] Well.", ()),
        ("[Angry] Go.\n[Sad] Stay.", ()),
        ("[G] go home\n[Am] not yet", ()),
        ("CHORUS\ngo home\n\nVERSE 2\nnot yet", ()),
        ("YESTERDAY\ngo home", ()),
        ("GO HOME\nNOT YET\n\nGO HOME\nRIGHT NOW", ()),
        ("She said: go.\nHe said: no.", ()),
        ("At 10:30 we go.\nBy 11:15 we are there.", ()),
        ("Listen well.\nFirst: breathe.\nSecond: speak.", ()),
        ("Verse 1: go home\nChorus: stay here", ()),
    ],
)
def test_a_colon_names_a_speaker_only_in_a_dialogue(text, names):
    assert speakers_in(text) == names


def test_names_are_not_said_and_last_until_the_next():
    script = read("ANN: *Hello* there.\nCome in.\nBOB: Thanks.")
    assert script.written == ["Hello", "there", "Come", "in", "Thanks"]
    assert script.speakers == ("ANN",) * 4 + ("BOB",)
    assert script.stressed == {0}
