import json
from itertools import pairwise

import numpy as np
import pytest
from formats.timing_samples import cues, curves
from hypothesis import given, settings
from hypothesis import strategies as st

from lipsync_addon import formats
from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.core.timeline import Cue, Curves, Take, tidy
from lipsync_addon.core.visemes import SHAPES, VISEMES

KEPT = {
    "labels": SHAPES,
    "textgrid": SHAPES,
    "rhubarb": ("PP", "FF", "SS", "nn", "aa", "E", "oh", "ou"),
    "moho": ("PP", "FF", "DD", "nn", "aa", "E", "oh", "ou"),
}


def written(folder, take, kind, fps=25):
    path = folder / f"take{formats.WRITERS[kind].suffix}"
    formats.write(take, path, kind, fps=fps)
    return path


@pytest.mark.parametrize("kind", KEPT)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_cues_come_back_as_they_were(tmp_path_factory, kind, data):
    names = data.draw(st.lists(st.sampled_from(("sil", *KEPT[kind])), max_size=12))
    names.append(data.draw(st.sampled_from(KEPT[kind])))
    edges = np.cumsum([data.draw(st.integers(1, 9)) for _ in range(len(names) + 1)]) / 25 - 0.04
    take = Take(cues=tidy(Cue(*span, name) for span, name in zip(pairwise(edges.tolist()), names, strict=True)))
    assert cues(formats.read(written(tmp_path_factory.getbasetemp(), take, kind), fps=25)) == cues(take)


@pytest.mark.parametrize("kind", KEPT)
def test_every_viseme_is_written_from_time_zero(tmp_path, kind):
    take = Take(cues=tidy(Cue(index - 1.5, index - 0.5, name) for index, name in enumerate(VISEMES)))
    back = formats.read(written(tmp_path, take, kind, 24), fps=24)
    assert (cues(back)[0], cues(back)[-1], back.notes) == ((0, 0.5, "PP"), (12.5, 13.5, "ou"), ())
    assert all(first.end == second.start for first, second in pairwise(back.cues))


def test_the_csv_has_the_layout_of_cri(tmp_path):
    channels = {"aa": np.array([-1e-9, 0.12345678]), "Vol": np.array([-96, -20.5])}
    assert written(tmp_path, Take(curves=Curves(np.array([0, 0.01]), channels)), "csv").read_text().splitlines() == [
        "time,PP,FF,TH,DD,kk,CH,SS,nn,RR,aa,E,ih,oh,ou,Vol,tongue_up",
        "0.0000," * 15 + "-96.0000,0.0000",
        "0.0100," + "0.0000," * 9 + "0.1235," + "0.0000," * 4 + "-20.5000,0.0000",
    ]


def test_other_channels_come_back_from_a_csv_and_are_no_formulas(tmp_path):
    names = ["jawOpen", '=SUM(1,"2")', "まばたき"]
    take = Take(cues=(), curves=Curves(np.array([0, 0.01]), {name: np.array([0, 0.5]) for name in names}))
    path = written(tmp_path, take, "csv")
    assert "\"'=SUM" in path.read_text(encoding="utf-8")
    assert curves(take).items() <= curves(formats.read(path)).items()
    with pytest.raises(LipSyncError, match="no visemes"):
        written(tmp_path, take, "labels")


def test_rhubarb_json_has_no_gaps_and_lasts_as_long_as_the_take(tmp_path):
    take = Take((Cue(0.101, 0.2, "DD"), Cue(0.2, 0.3, "kk")), Curves(np.array([0.0, 1.0]), {"DD": np.zeros(2)}))
    content = json.loads(written(tmp_path, take, "rhubarb").read_text())
    assert [tuple(cue.values()) for cue in content["mouthCues"]] == [(0, 0.1, "X"), (0.1, 0.3, "B"), (0.3, 1, "X")]
    assert content["metadata"]["duration"] == 1


def test_moho_gives_a_short_closure_a_frame(tmp_path):
    take = Take(cues=(Cue(0, 0.31, "aa"), Cue(0.31, 0.33, "PP"), Cue(0.33, 0.6, "oh")))
    assert written(tmp_path, take, "moho", 10).read_text() == "MohoSwitch1\n1 AI\n4 MBP\n5 O\n7 rest\n"


@pytest.mark.parametrize(
    ("kind", "mouths"),
    [("rhubarb", "A G B B B B B H E D C B E F"), ("moho", "MBP FV etc etc etc etc etc L etc AI E E O U")],
)
def test_each_shape_is_written_as_its_nearest_mouth(tmp_path, kind, mouths):
    for shape, mouth in zip(SHAPES, mouths.split(), strict=True):
        text = written(tmp_path, Take((Cue(0, 1, shape),)), kind).read_text()
        assert (json.loads(text)["mouthCues"][0]["value"] if kind == "rhubarb" else text.split()[2]) == mouth
