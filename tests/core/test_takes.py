from dataclasses import dataclass, field, fields, replace

import numpy as np
import pytest

from lipsync_addon import api
from lipsync_addon.core.phones import sounds_of
from lipsync_addon.core.timeline import Cue, Curves, Phone, Signal, Take, Turn, Word, join, tidy
from lipsync_addon.core.warps import moments_at, played_at


def held(viseme, start, end):
    times = np.arange(start, end, 0.01)
    channels = {name: np.full(len(times), float(name == viseme)) for name in ("aa", "oh")}
    return Take((Cue(start, end, viseme),), Curves(times, channels))


def test_tidy_orders_joins_and_drops_silence():
    cues = [Cue(1, 2, "aa", 0.5), Cue(0, 1, "aa"), Cue(2, 3, "sil"), Cue(3, 5, "E"), Cue(4, 6, "oh"), Cue(7, 7, "PP")]
    assert tidy(cues) == (Cue(0, 2, "aa", 0.5), Cue(3, 4, "E"), Cue(4, 6, "oh"))


def test_an_interrupting_line_takes_over_and_hands_back_without_a_jump():
    both = join([held("oh", 1, 2), held("aa", 0, 3)])
    assert both.cues == (Cue(0, 1, "aa"), Cue(1, 2, "oh"), Cue(2, 3, "aa"))
    aa = both.curves.channels["aa"]
    assert np.interp([0.5, 1.5, 2.5], both.curves.times, aa).tolist() == [1, 0, 1]
    assert np.abs(np.diff(aa)).max() < 0.2


def test_cropping_cuts_cues_and_curves():
    part = held("aa", 0, 3).cropped(1, 2)
    assert part.cues == (Cue(1, 2, "aa"),)
    assert part.curves.times[[0, -1]] == pytest.approx([1, 2], abs=0.011)
    assert held("aa", 0, 3).cropped(5, 6).curves is None


def test_packing_keeps_times_four_hours_in():
    cues = (Cue(14399.123, 14399.157, "PP", 0.5),)
    assert Take.unpacked(Take(cues).packed()).cues == cues
    curves = Curves(np.array([0.005, 14399.995]), {"aa": np.array([0.123, 1]), "Vol": np.array([-96, -12.34])})
    back = Take.unpacked(Take(curves=curves).packed()).curves
    assert back.times == pytest.approx(curves.times, abs=1e-9)
    assert back.channels["aa"] == pytest.approx([0.123, 1], abs=0.002)
    assert back.channels["Vol"] == pytest.approx([-96, -12.34], abs=0.05)


def layered(start, voice, hertz):
    times = np.arange(start, start + 1, 0.01)
    return Take(
        (Cue(start, start + 1, "aa"),),
        words=(Word(start, start + 1, "ああ"),),
        phones=(Phone(start, start + 1, "ɑː"),),
        turns=(Turn(start, start + 1, voice),),
        level=Signal(times, np.full(len(times), -20.0)),
        pitch=Signal(times, np.full(len(times), hertz)),
    )


def test_every_layer_is_shifted_cropped_joined_and_stored():
    take = Take.unpacked(join([layered(0, "Ann", 220).shifted(1), layered(3, "Bob", 1100).cropped(3, 3.5)]).packed())
    assert take.words == (Word(1, 2, "ああ"), Word(3, 3.5, "ああ"))
    assert take.phones == (Phone(1, 2, "ɑː"), Phone(3, 3.5, "ɑː"))
    assert take.turns == (Turn(1, 2, "Ann"), Turn(3, 3.5, "Bob"))
    assert np.interp([1.5, 2.5, 3.2], take.level.times, take.level.values) == pytest.approx([-20, -96, -20])
    assert set(take.pitch.values.tolist()) == {0, 220, 1100}
    assert np.interp([1.5, 2.5, 3.2], take.pitch.times, take.pitch.values).tolist() == [220, 0, 1100]


def test_a_new_layer_is_one_field():
    words = next(each for each in fields(Take) if each.name == "words")

    @dataclass(frozen=True, eq=False)
    class Stressed(Take):
        stresses: tuple = field(default=(), metadata=words.metadata)

    one = Stressed((Cue(0, 1, "aa"),), stresses=(Word(0, 1, "!"),))
    assert Stressed.unpacked(join([one, one.shifted(2)]).packed()).stresses == (Word(0, 1, "!"), Word(2, 3, "!"))


def test_pitch_is_never_played_as_a_weight():
    take = layered(0, "Ann", 220)
    with_pitch, without = (api.play(each).channels for each in (take, replace(take, pitch=None)))
    assert with_pitch.keys() == without.keys()
    assert all((with_pitch[name] == without[name]).all() for name in without)


def test_no_cues_and_unknown_cues_stay_apart_when_stored():
    assert (Take.unpacked(Take(()).packed()).cues, Take.unpacked(Take().packed()).cues) == ((), None)


@pytest.mark.parametrize(("start", "phone"), [(1.0, "l"), (1.15, "l"), (1.5, "")])
def test_a_cue_keeps_its_phone_when_nudged_but_takes_none_from_afar(start, phone):
    (sound,) = sounds_of([Cue(start, start + 0.1, "nn")], [Phone(1.0, 1.1, "l")])
    assert sound.phone == phone


def test_a_retimed_source_plays_at_its_own_speed_beyond_its_keys():
    warp, moments = ((1.0, 1.0), (2.0, 3.0)), np.array([0.5, 1.5, 2.5])
    assert played_at(warp, moments) == pytest.approx([0.5, 2, 3.5])
    assert moments_at(warp, played_at(warp, moments)) == pytest.approx(moments)
