import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.mapping.library import find_preset, shipped_presets, user_preset_path, user_presets, write_preset
from lipsync_addon.mapping.preset import INDEX, POSE, PROPERTY, SHEET, BonePose, Preset, Target
from lipsync_addon.mapping.preset_json import dump_preset, parse_preset

MIXED = Preset(
    'Kaori "口"',
    {
        "aa": (Target('あ"1', weight=0.5), Target("open", PROPERTY, object="Rig", bone="jaw", on_data=True)),
        "oh": (Target("oh", POSE, bones=(BonePose("jaw", rotation=(0.9, 0.1, 0.0, 0.0)),)),),
        "sil": (Target("sprite", INDEX, value=0),),
    },
)

DRAWN = Preset("Drawn", {"aa": (Target("Mouth", SHEET, value=0, node="Mapping", mouth_set="怒"),)})


def test_a_preset_is_written_in_todays_version():
    assert json.loads(dump_preset(DRAWN))["version"] == 3


@pytest.mark.parametrize("preset", [MIXED, DRAWN, *shipped_presets()], ids=lambda preset: preset.name)
def test_a_preset_reads_back_as_written(preset):
    assert vars(parse_preset(dump_preset(preset), "x.json")) == vars(preset)


def with_aa(*targets):
    return json.dumps({"version": 1, "visemes": {"aa": targets}})


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "line 1, column 1: not valid JSON"),
        ("[]", "JSON must be a table"),
        pytest.param("[" * 1_000_000, "too large", id="nested"),
        ('{"visemes": {}}', "version is missing"),
        ('{"version": 4, "future": 1}', "version is 4, but this release reads up to 3"),
        (with_aa({"name": "a", "kind": "sheet", "value": 0}), "visemes.aa[0].grid is missing"),
        (with_aa({"name": "a", "kind": "sheet", "value": 0, "grid": [0, 2]}), "grid[0] must be from 1 to 256"),
        (with_aa({"name": "a", "kind": "uv_warp", "value": 6, "grid": [3, 2]}), "value must be from 0 to 5"),
        (with_aa({"name": "a", "mouth_set": "sad"}), "mouth_set is only for drawings"),
        ('{"version": 1}', "visemes is missing"),
        ('{"version": 1, "visemes": {"zz": {}}}', "visemes.zz is unknown: use one of sil, PP"),
        ('{"version": 1, "visemes": {"aa": {"jaw": NaN}}}', "visemes.aa.jaw must be a number"),
        (with_aa({"name": "a"}, {"name": "b", "weight": "1"}), "visemes.aa[1].weight must be a number from -10 to 10"),
        (with_aa({"name": "a", "wieght": 1}), "visemes.aa[0].wieght is unknown"),
        (with_aa({"name": "a", "kind": "script"}), "visemes.aa[0].kind is unknown"),
        (with_aa({"name": "a", "kind": "index"}), "visemes.aa[0].value is missing"),
        (with_aa({"name": "a", "kind": "pose", "bones": [{"name": "b", "scale": [1]}]}), "bones[0].scale must be"),
    ],
)
def test_a_bad_preset_names_the_field(text, says):
    with pytest.raises(LipSyncError, match=r"^mine\.json") as caught:
        parse_preset(text, "mine.json")
    assert says in str(caught.value)


WORDS = st.sampled_from(["name", "kind", "weight", "value", "bones", "rotation", "pose", "index", "aa", "bone"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(VALUES)
def test_any_json_gives_a_preset_or_a_clear_error(value):
    try:
        outcome = dump_preset(parse_preset(with_aa(value), "x.json"))
    except LipSyncError as error:
        outcome = str(error)
    assert outcome.startswith(("{", "x.json: visemes.aa[0]"))


@pytest.mark.parametrize(
    ("wanted", "name"),
    [("arkit", "ARKit 52"), ("Daz 9", "Daz Genesis 8 and 9"), ("vrm", "Five vowels / VRM"), ("mmd", "MMD")],
)
def test_presets_are_found_by_part_of_their_name(wanted, name, tmp_path):
    assert find_preset(wanted, tmp_path).name == name


def test_user_presets_are_found_by_name_or_file_beside_a_broken_one(tmp_path):
    path = user_preset_path(MIXED.name, tmp_path)
    write_preset(MIXED, path)
    (tmp_path / "broken.json").write_text("{")
    assert [preset.name for preset in user_presets(tmp_path)] == [MIXED.name]
    assert find_preset(MIXED.name, tmp_path).visemes == find_preset(str(path), tmp_path).visemes == MIXED.visemes
    with pytest.raises(LipSyncError, match=r"broken\.json, line 1"):
        find_preset("broken", tmp_path)
    with pytest.raises(LipSyncError, match=r"Unknown preset 'nope'.*Rhubarb"):
        find_preset("nope", tmp_path)


def test_a_name_cannot_leave_the_preset_folder(tmp_path):
    assert user_preset_path("../a/b", tmp_path).parent == tmp_path


def test_a_preset_saved_by_notepad_reads_the_same(tmp_path):
    path = tmp_path / "face.json"
    path.write_text('{"version": 1,\r\n"visemes": {"AA": {"あ": 1}}}', encoding="utf-16")
    preset = find_preset(str(path), tmp_path)
    assert (preset.name, preset.visemes) == ("face", {"aa": (Target("あ"),)})
