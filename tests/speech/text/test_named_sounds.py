"""Laughs and their kin, as transcripts name or spell them."""

import pytest

from lipsync_addon.speech.text import read

NAMED = {
    "laugh": "[laughs]|(laughs)|*laughs*|[LAUGHTER]|(she chuckles softly)|[giggling]|Ha ha ha!|hahaha|Ha-ha|He he he"
    "|Mwahaha|jajaja|（笑）|[笑い]|あはは|ハハハ|ふふふ|(rires)|(lacht)|Ха-ха-ха|哈哈哈",
    "scream": "[screams]|(screaming)|Argh!|きゃー|（悲鳴）",
    "sob": "[cries]|(sobbing)|*sobs*|（泣）|ぐすん",
    "sigh": "[sighs]|(deep sigh)|*sigh*|（ため息）|はぁ…",
    "gasp": "[gasps]|(gasp)",
    "pant": "[pants]|(panting)|[breathing heavily]|はぁはぁ",
    "yawn": "[yawns]|（あくび）|ふわぁ",
    "cough": "[coughs]|(clears throat)|ゴホゴホ|（咳）",
    "grunt": "[grunts]|(groans)",
    "roar": "[roars]|Grrr",
    "cry": "Aaah!|aaaa|Ahh|あああ",
}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind, texts in NAMED.items() for text in texts.split("|")])
def test_a_sound_is_known_alone_and_between_sentences(kind, text):
    assert list(read(text).vocalisations.values()) == [kind]
    script = read(f"Go home. {text}\nGo on.")
    assert dict(script.vocalisations) == {2: kind}
    assert [word[0] for word in script.words if word] == [word[0] for word in read("Go home. Go on.").words]
    assert not script.unread


@pytest.mark.parametrize(
    "text",
    [
        "He never *laughs* now",
        "She laughs and he cries",
        "Go on (hear me roar) go on (don't cry)",
        "[audience laughs] Good evening",
        "[wind howling] Good evening",
        "ANN: (hitches up his pants) [door groans] [stops laughing] (trying not to laugh) Go",
        "He, he said so. Ah, a hat. Aha!",
        "母は笑いました",
        "微笑（ほほえ）み",
    ],
)
def test_words_and_other_peoples_laughs_are_none(text):
    assert not read(text).vocalisations


def test_a_sound_has_its_speaker_and_its_lines_times():
    script = read(
        "1\n00:00:01,000 --> 00:00:02,000\nANN (laughing): Go *sighs* home\n\n"
        "2\n00:00:03,000 --> 00:00:05,000\nBOB: [laughs]\n"
    )
    found = [(kind, script.speakers[number], script.times[number]) for number, kind in script.vocalisations.items()]
    assert found == [("sigh", "ANN", (1, 2)), ("laugh", "BOB", (3, 5))]
