"""Timing files fill a take's phones, and keep the finer mouths of their own set when they are written."""

import json

import pytest

from lipsync_addon import api
from lipsync_addon.core.phones import BREATH, SHAPE_OF
from lipsync_addon.formats.parsing import phone_names, phones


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


@pytest.mark.parametrize(
    ("alphabet", "labels"),
    [(name, getattr(phones, f"_{name.upper()}")) for name in ("arpabet", "japanese", "ipa", "polly", "azure")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_labels_phone_is_one_of_its_shape(alphabet, labels):
    for label, shapes in labels.items():
        if (phone := phone_names.phone_named(label, getattr(phones, alphabet))) and shapes != (phones.NASAL,):
            assert (phones.AS_NEXT if phone == BREATH else SHAPE_OF[phone]) == shapes[0], label


def test_rhubarbs_h_and_blairs_wq_are_written_for_their_sounds(tmp_path):
    take = labelled(tmp_path, "N L UW W AA")
    api.write(take, tmp_path / "out.json", "rhubarb")
    api.write(take, tmp_path / "out.dat", "moho")
    assert [cue["value"] for cue in json.loads((tmp_path / "out.json").read_text())["mouthCues"]][:4] == list("BHFD")
    assert (tmp_path / "out.dat").read_text().split()[2::2][:4] == ["L", "U", "WQ", "AI"]
