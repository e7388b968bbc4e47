"""Timing files fill a take's phones, and keep the finer mouths of their own set when they are written."""

import json

import pytest

from lipsync_addon import api
from lipsync_addon.core.phones import GLIDES, SHAPE_OF
from lipsync_addon.formats.parsing import phones
from lipsync_addon.speech.phones import SHAPES_OF, from_arpabet


def labelled(folder, labels):
    rows = (f"{index / 4}\t{(index + 1) / 4}\t{label}\n" for index, label in enumerate(labels.split()))
    (folder / "take.txt").write_text("".join(rows), encoding="utf-8")
    return api.read(folder / "take.txt")


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("HH AH0 L OW1 sil W ER1 EL", "hh ah l ow w er l"),
        ("h ə ɫ oʊ tʃʰ aj ɲ", "hh ax l ow ch ay n"),
        ("l { S @ w I aU", "l ae sh ax w ih aw"),
        ("ky o N cl j i w a", "k ow n jh iy w aa"),
        ("PP aa nn ih ou", ""),
    ],
    ids=["arpabet", "ipa", "sampa", "japanese", "visemes"],
)
def test_labels_become_arpabets_phones(tmp_path, labels, expected):
    assert [phone.symbol for phone in labelled(tmp_path, labels).phones] == expected.split()


@pytest.mark.parametrize("phone", SHAPE_OF)
def test_a_phone_has_the_same_shapes_in_a_take_in_a_file_and_when_heard(phone):
    in_a_take = [SHAPE_OF[phone], *([GLIDES[phone]] if phone in GLIDES else [])]
    assert phones.arpabet(f"{phone.upper()}1") == (tuple(in_a_take), phone)
    heard = [SHAPES_OF[half].split()[0] for half in from_arpabet(phone)]
    assert heard == ([] if phone == "ax" else in_a_take)  # the network hears a schwa as ah


def test_ng_is_made_where_k_is(tmp_path):
    for labels in ("S IH1 NG", "s ɪ ŋ", "s I N @"):
        assert [cue.viseme for cue in labelled(tmp_path, labels).cues][:3] == ["SS", "ih", "kk"]
    assert SHAPES_OF["ng"].split()[0] == "kk"


def test_rhubarbs_h_and_blairs_wq_are_written_for_their_sounds(tmp_path):
    take = labelled(tmp_path, "N L UW W AA")
    api.write(take, tmp_path / "out.json", "rhubarb")
    api.write(take, tmp_path / "out.dat", "moho")
    assert [cue["value"] for cue in json.loads((tmp_path / "out.json").read_text())["mouthCues"]][:4] == list("BHFD")
    assert (tmp_path / "out.dat").read_text().split()[2::2][:4] == ["L", "U", "WQ", "AI"]


def test_a_diphthong_stays_longer_on_its_first_vowel(tmp_path):
    first, second = labelled(tmp_path, "AY1").cues
    assert (first.viseme, second.viseme) == ("aa", "ih")
    assert first.end - first.start > 1.5 * (second.end - second.start)
