import pytest
from formats.timing_samples import ADXLIP, AUDIO2FACE, CSV, LIVELINK, curves, read

from lipsync_addon import formats
from lipsync_addon.core.messages import LipSyncError

CLEAN = {
    "time": [0, 0.01, 0.035],
    "PP": [0.25, 1, 0],
    "aa": [0, 0.125, 0.75],
    "Vol": [-96, -30.5, -12],
    "tongue_up": [0, 0, 0.5],
}
HEADER, *ROWS = CSV.splitlines()


def table(*lines):
    return "\n".join(lines) + "\n"


SAVED = {
    "clean": CSV,
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "tabs": CSV.replace(",", "\t"),
    "tabs and decimal commas": CSV.replace(",", "\t").replace(".", ","),
    "spaces": CSV.replace(",", "   "),
    "padded": CSV.replace(",", " , "),
    "quoted decimal commas": table(
        *('"' + line.replace(",", '","').replace(".", ",") + '"' for line in [HEADER, *ROWS])
    ),
    "upper case": CSV.upper(),
    "prefixes and units": table("Time (s),viseme_PP,vrc.v_aa,Vol(dB),Tongue Up", *ROWS),
    "reordered": table(*(",".join(reversed(line.split(","))) for line in [HEADER, *ROWS])),
    "titles": table("sep=,", 'Take 3, "time to go', "Time,12:30", "Version,2", "Export time 9:00", ",,,,", CSV),
    "fillers": table(HEADER, "s,-,-,dB,-", ROWS[0], "", ",,,,", "# retake", HEADER, *ROWS[1:], "Made by hand"),
    "trailing commas": CSV.replace("\n", ",,\n"),
    "remarks": table(HEADER + ",remark", ROWS[0] + ',"one,\ntwo"', ROWS[1] + ",", ROWS[2]),
    "unordered": table(HEADER, ROWS[2], ROWS[0], "0.01,0,0,0,0", ROWS[1]),
    "milliseconds": table("time (ms),PP,aa,Vol,tongue_up", "0,25%,0,-inf,0", "10,1,.125,-30.5,0", "35,0,.75,-12 dB,.5"),
    "clock times": CSV.replace("\n0.0", "\n00:00:00.0"),
    "full width": CSV.replace("PP", "ＰＰ").replace("5", "５"),
    "typeset minus": CSV.replace("-", "−").encode("utf-8-sig"),
    "shift-jis": table("口パク データ", CSV).encode("cp932"),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
}


@pytest.mark.parametrize("variant", SAVED)
def test_a_csv_as_people_save_it_equals_the_clean_one(tmp_path, variant):
    assert curves(read(tmp_path, SAVED[variant], "take.csv")) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "take.csv is empty"),
        (HEADER, "no rows"),
        (CSV.replace("0.1250", "loud"), "take.csv, row 3: 'aa' must be a number, not 'loud'"),
        (CSV.replace("0.1250", "NaN"), "row 3: 'aa' must be a number, not 'NaN'"),
        (CSV.replace("0.1250", ""), "row 3: 'aa' is empty"),
        (CSV.replace("0.0100", "#N/A"), "row 3: 'time' must be a number"),
        ("title\n\n" + CSV.replace("0.0350", "inf"), "row 6: 'time' must be a number"),
        (table(HEADER, ROWS[0], "lost some rows", ROWS[1]), "row 3: 'time' must be a number"),
        (CSV[:-17], "row 4: it ends too early"),
        (CSV.replace("0.1250", "0,125"), "row 3: 6 cells under 5 headings"),
        (CSV.replace("0.0350", "14400.5"), "row 4: .* limit of 4 hours"),
        (CSV.replace("0.7500", "75"), "row 4: 'aa' is 75, but weights go from 0 to 1"),
        (CSV.replace("aa", "pp"), "row 1: two columns are named 'PP'"),
        ("time,jawOpen\n0,0\n1,x\n2,0\n", "row 3: 'jawOpen' must be a number"),
        ("ms;aa\n990;0\n1.000;1\n", "row 3: '1.000' is ambiguous"),
        ("time,Vol\n0,-3\n", "no column of weights"),
        (CSV.replace("time", "when"), "no 'time' column"),
        (LIVELINK.replace("23:59:59:58.000", "59:58.0"), "row 3: '59:58.0' is not a timecode"),
    ],
)
def test_a_bad_table_names_the_row_and_the_cause(tmp_path, text, message):
    with pytest.raises(LipSyncError, match=message):
        read(tmp_path, text, "take.csv")


def test_other_columns_keep_their_names_and_unused_ones_are_reported(tmp_path):
    take = read(tmp_path, "frame,time,Blink.L,A,PP,who\n1,0,0.5,1,,Ann\n2,1,0,0,,Bob\n")
    assert curves(take) == {"time": [0, 1], "Blink.L": [0.5, 0], "A": [1, 0]}
    assert "PP, who" in str(take.notes[0])


@pytest.mark.parametrize("title", ["", "#\n"])
def test_a_column_of_zeros_is_not_the_colour_of_xwaves(tmp_path, title):
    found = curves(read(tmp_path, title + "time,PP,aa\n0.1,0,1\n0.2,0,2\n0.3,0,1\n"))
    assert found == {"time": [0.1, 0.2, 0.3], "PP": [0, 0, 0], "aa": [1, 2, 1]}


def test_five_vowels_under_frame_numbers(tmp_path):
    take = read(tmp_path, "frame,あ,い,う,え,お\n5,.1,.2,.3,.4,.5\n")
    assert curves(take) == {"time": [0.5], "aa": [0.1], "ih": [0.2], "ou": [0.3], "E": [0.4], "oh": [0.5]}


def test_adxlip_vowels(tmp_path):
    last = {name: values[1] for name, values in curves(read(tmp_path, ADXLIP)).items()}
    assert last == {"time": 0.01, "aa": 0.1, "ih": 0.2, "ou": 0.4, "E": 0.5, "oh": 0.6, "tongue_up": 0.3, "Vol": -20}


def test_adxlip_with_only_the_outline_still_moves(tmp_path):
    found = curves(read(tmp_path, ADXLIP.replace("0.583,0.0,0.3,0.1,0.2,0.4,0.5,0.6", "0.2915,0.8,0,0,0,0,0,0")))
    assert (found["aa"], found["ou"], found["ih"]) == ([0, 0.8], [0, 0.5], [0, 0])


def test_livelink_crosses_midnight_and_bridges_a_lost_face(tmp_path):
    expected = {"time": [0, 0.0333, 0.1667], "JawOpen": [0.1, 0.2, 0.4], "MouthClose": [0, 0, 0.5]}
    assert curves(read(tmp_path, LIVELINK)) == expected


def test_livelink_finds_a_timecode_rate_other_than_60(tmp_path):
    text = LIVELINK.replace(":56.", ":22.").replace(":58.", ":23.")
    assert curves(read(tmp_path, text))["time"] == [0, 0.0417, 0.3333]


def test_audio2face(tmp_path):
    assert curves(read(tmp_path, AUDIO2FACE)) == {"time": [0, 0.04], "JawOpen": [0.1, 0.2], "MouthClose": [0, 0.5]}


@pytest.mark.parametrize("weight", [-11, 11])
def test_a_weight_beyond_any_shape_key_is_refused_on_either_side(tmp_path, weight):
    (tmp_path / "take.csv").write_text(f"time,aa\n0,0\n0.1,{weight}\n")
    with pytest.raises(LipSyncError, match=f"row 3: 'aa' is {weight}"):
        formats.read(tmp_path / "take.csv")
