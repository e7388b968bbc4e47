"""Gentle, Cherry Lip Sync, and the questions of a VOICEVOX project."""

import json

import pytest

from lipsync_addon import formats


def read(folder, content):
    (folder / "a").write_text(content if isinstance(content, str) else json.dumps(content))
    return formats.read(folder / "a")


def test_gentle_gives_the_phones_of_the_words_that_it_found(tmp_path):
    phones = [{"duration": length, "phone": phone} for length, phone in ((0.1, "m_B"), (0.2, "ae_I"), (0.1, "p_E"))]
    found = {"alignedWord": "map", "word": "Map", "start": 0.2, "end": 0.6, "phones": phones}
    take = read(tmp_path, {"transcript": "A Map", "words": [{"case": "not-found-in-audio", "word": "A"}, found]})
    assert [(round(cue.start, 3), round(cue.end, 3), cue.viseme) for cue in take.cues] == [
        (0.2, 0.3, "PP"),
        (0.3, 0.5, "aa"),
        (0.5, 0.6, "PP"),
    ]
    assert [word.text for word in take.words] == ["Map"]


def test_cherry_has_three_more_mouths_than_rhubarb(tmp_path):
    take = read(tmp_path, "".join(f"{place / 5}\t{mouth}\n" for place, mouth in enumerate("XADIJKAX")))
    assert ([cue.viseme for cue in take.cues], take.notes) == (["PP", "aa", "ih", "CH", "RR", "PP"], ())


def test_questions_do_not_lengthen_a_voicevox_project(tmp_path):
    mora = {"consonant": "m", "consonantLength": 0.1, "vowel": "a", "vowelLength": 0.2, "pitch": 5.5}
    query = {"accentPhrases": [{"moras": [mora], "isInterrogative": True}], "prePhonemeLength": 0.1}
    items = {str(number): {"query": query | {"postPhonemeLength": 0.1}} for number in range(10)}
    assert read(tmp_path, {"audioItems": items}).cues[-2].start == pytest.approx(4.51, abs=0.005)
