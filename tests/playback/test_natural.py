"""What `natural` promises, on made-up speech."""

from dataclasses import replace

import numpy as np
import pytest

from lipsync_addon.core.mouth.movements import JAW_OPEN, JAW_SEALED, PRESS, ROUND, lips_of
from lipsync_addon.core.mouth.poses import TYPICAL_LIPS
from lipsync_addon.core.settings import Motion
from lipsync_addon.core.thinning import thin
from lipsync_addon.core.timeline import Cue, Curves, Phone, Signal, Take, tidy
from lipsync_addon.core.visemes import CONSONANTS, SHAPES, VOWELS
from lipsync_addon.playback import STYLES, play

RATES = [12, 15, 24000 / 1001, 25, 30, 60]
DEFAULT = Motion()


def say(script, start=1.0):
    """A take from visemes and their lengths in milliseconds."""
    words, cues = script.split(), []
    for viseme, length in zip(words[::2], words[1::2], strict=True):
        cues.append(Cue(start, start + int(length) / 1000, viseme))
        start = cues[-1].end
    return Take(tidy(cues))


def babble(seed, syllables=300):
    """Syllables at the pace of quick speech, with a pause now and then."""
    random, script = np.random.default_rng(seed), ""
    for _ in range(syllables):
        for consonant in random.choice(CONSONANTS, random.integers(1, 3), replace=False):
            script += f"{consonant} {random.integers(30, 120)} "
        script += f"{random.choice(VOWELS)} {random.integers(40, 200)} "
        if random.random() < 0.1:
            script += f"sil {random.integers(30, 900)} "
    return say(script)


def with_level(take, level):
    times = np.arange(0, take.cues[-1].end + 1, 0.01)
    return replace(take, curves=Curves(times, {"Vol": level(times)}))


def curves(take, motion=DEFAULT):
    """A function from times, and the name of a channel, a movement, `gap` or `width`, to its values."""
    frames = play(take, motion, 100)
    movements = frames.mouth.movements
    values = {**frames.channels, **movements, **dict(zip(("gap", "width"), lips_of(movements), strict=True))}
    values["jaw"] = movements[JAW_OPEN] + movements[JAW_SEALED]
    return lambda name, at: np.interp(at, np.arange(frames.first, frames.last + 1) / 100, values[name])


def mixed_lips(take, motion):
    """[gap or width, frame] of the channels, on a typical set of visemes."""
    return sum(
        np.outer(TYPICAL_LIPS[name], values)
        for name, values in play(take, motion, 24).channels.items()
        if name in SHAPES
    )


def peaks(take, motion, fps, visemes, shortest=0.0):
    """For each cue of those visemes, its own highest weight from a frame before it to half a frame after."""
    frames = play(take, motion, fps)
    at = np.arange(frames.first, frames.last + 1)
    return np.array(
        [
            frames.channels[cue.viseme][(at >= cue.start * fps - 1) & (at <= cue.end * fps + 0.5)].max()
            for cue in take.cues
            if cue.viseme in visemes and cue.end - cue.start >= shortest
        ]
    )


@pytest.mark.parametrize("fps", RATES)
def test_closures_lip_bites_and_vowels_land_on_frames(fps):
    take = babble(1)
    assert peaks(take, DEFAULT, fps, ["PP"]).min() == 1
    assert peaks(take, DEFAULT, fps, ["FF"]).min() >= 0.9
    assert (peaks(take, DEFAULT, fps, VOWELS, 0.08) > 0.52).mean() >= (0.99 if fps < 20 else 1)


@pytest.mark.parametrize("fps", [12, 24, 30])
@pytest.mark.parametrize(
    "motion",
    [
        *STYLES.values(),
        Motion(step=2),
        Motion(strength=0.1, smoothness=1, loudness=1),
        Motion(jaw=0, lips=0),
        Motion(strength=1.5, jaw=2, lips=2),
    ],
)
def test_every_style_keeps_every_closure(motion, fps):
    take = with_level(babble(2), lambda times: -40 + 30 * np.sin(times * 3))
    assert peaks(take, motion, fps, ["PP"]).min() == 1


@pytest.mark.parametrize(("fps", "syllable"), [(12, "PP 70 aa 100 "), (24, "PP 70 aa 100 "), (24, "PP 70 E 50 ")])
@pytest.mark.parametrize("start", np.arange(5) / 60)
def test_lips_part_between_the_closures_of_mamama(fps, syllable, start):
    closed = play(say(syllable * 3, start), DEFAULT, fps).channels["PP"] > 0.4
    assert np.count_nonzero(np.diff(closed.astype(int)) == 1) == 3


def test_shakes_less_than_lookahead():
    def shake(algorithm):
        channels = play(babble(3), Motion(algorithm), 24).channels
        return np.linalg.norm([np.diff(channels[name], 2) for name in SHAPES])

    assert shake("natural") < 0.75 * shake("lookahead")


def test_rounding_starts_early_and_lingers():
    weight = curves(say("ih 150 SS 90 DD 70 ou 150 DD 70 SS 90 ih 150"))
    assert weight(ROUND, [1.31 - 0.06, 1.46 + 0.04]).min() > 0.5 * weight(ROUND, 1.35) > 0.3
    assert weight(ROUND, [1.05, 1.7]).max() == 0


@pytest.mark.parametrize("consonant", ["DD", "nn", "kk"])
@pytest.mark.parametrize("vowel", ["E", "ih", "oh", "ou"])
def test_tongue_consonants_keep_the_vowels_lips(vowel, consonant):
    widths = curves(say(f"{vowel} 200 {consonant} 80 {vowel} 200"))("width", np.arange(1.05, 1.3, 0.01))
    assert (widths / widths[0]).min() > 0.65


def test_jaw_dips_for_each_syllable_and_most_for_a_sibilant():
    held, *dips = (curves(say(f"aa 200 {name} 100 aa 200"))("jaw", 1.22) for name in ("aa", "kk", "DD", "SS"))
    assert 0.7 * held > dips[0] > dips[1] > dips[2]
    assert dips[2] < 0.35 * held


def test_the_jaw_moves_through_the_vowels():
    weight = curves(say("ih 300 E 300 aa 300 oh 300 ou 300"))
    jaws = weight("jaw", 1.12 + 0.3 * np.arange(5))
    assert list(np.sign(np.diff(jaws))) == [1, 1, -1, -1]
    assert jaws.min() > 0.2


def test_the_lips_seal_over_an_open_jaw():
    weight, during = curves(say("aa 200 PP 70 aa 200")), np.arange(1.1, 1.3, 0.01)
    shut = during[weight(PRESS, during).argmax()]
    assert weight("gap", shut) < 0.3
    assert weight(JAW_SEALED, shut) > 0.25


def test_a_long_closure_lasts_until_its_vowel():
    assert curves(say("aa 100 PP 1000 aa 100"))(PRESS, np.arange(1.15, 2.0, 0.01)).min() == 1


def test_mouth_leads_the_sound_slightly():
    before, at, after = curves(say("aa 400 ih 400"))("jaw", [1.2, 1.4, 1.6])
    assert after < at < (before + after) / 2


@pytest.mark.parametrize("stress", ["level", "pitch", "length"])
def test_a_stressed_vowel_opens_wider(stress):
    take, times = say(f"DD 80 E 110 DD 80 E {220 if stress == 'length' else 110} DD 80 E 110"), np.arange(0, 3, 0.01)
    rise = (abs(times - 1.32) < 0.09).astype(float)
    signals = {"level": Signal(times, -30 + 8 * rise), "pitch": Signal(times, 100 + 40 * rise)}
    plain = say("DD 80 E 110 DD 80 E 110 DD 80 E 110")
    stressed = replace(take, **{name: signal for name, signal in signals.items() if name == stress})
    usual, wide = (curves(each)("jaw", np.arange(1.25, 1.4, 0.01)).max() for each in (plain, stressed))
    assert wide > 1.03 * usual


def test_a_phone_colours_its_cue_but_never_overrules_it():
    def jaw(viseme, phone):
        return curves(replace(say(f"{viseme} 300"), phones=(Phone(1, 1.3, phone),)))("jaw", 1.12)

    assert jaw("aa", "aa") > 1.2 * jaw("aa", "ah")
    assert jaw("ou", "aa") == curves(say("ou 300"))("jaw", 1.12)


def test_pauses_hold_then_relax_then_close():
    def least_open(pause):
        weight = curves(say(f"aa 300 sil {pause} aa 300"))
        return weight("jaw", np.arange(1.2, 1.4 + pause / 1000, 0.01)).min() / weight("jaw", 1.1)

    assert least_open(80) > 0.9
    assert 0.25 < least_open(350) < 0.55
    assert least_open(400) == 0


@pytest.mark.parametrize(("rise", "close"), [(100, 100), (400, 700)])
def test_rises_before_speech_and_closes_after(rise, close):
    weight = curves(say("aa 500"), Motion(rise_time=rise, close_time=close))
    assert weight("aa", [1 - rise / 1000 - 0.04, 1.5 + close / 1000 + 0.01]).max() == 0
    assert weight("aa", [1 - rise / 2000, 1.5 + close / 4000]).min() > 0.3 * weight("aa", 1.2)
    assert weight("aa", 1.0) > 0.9 * weight("aa", 1.2)


@pytest.mark.parametrize("viseme", SHAPES)
def test_a_long_sound_is_held(viseme):
    held = curves(say(f"{viseme} 2000"))(viseme, np.arange(1.05, 2.9, 0.01))
    assert held.min() == held.max() > 0.55


def test_a_held_note_swells_with_its_loudness():
    take, during = with_level(say("aa 3000"), lambda times: -20 + 6 * np.sin(times * 4)), np.arange(1.2, 3.8, 0.01)
    held = curves(take)("jaw", during)
    assert np.corrcoef(held, np.sin(during * 4))[0, 1] > 0.95
    assert held.min() > 0.6
    assert np.ptp(held) > 0.2
    assert np.ptp(curves(take, Motion(loudness=0))("aa", during)) == 0


def test_loudness_is_relative_to_the_speaker():
    near, far = (
        play(with_level(babble(4, 30), lambda times, gain=gain: gain + 8 * np.sin(times * 2)), DEFAULT, 24)
        for gain in (-12, -55)
    )
    assert np.allclose(near.channels["aa"], far.channels["aa"], atol=1e-5)


def test_mouth_moves_while_vol_reads_silence():
    take = with_level(say("aa 300 oh 300"), lambda times: np.where(times < 1.3, -96.0, -20.0))
    assert curves(take)("gap", 1.15) > 10
    assert curves(take)("aa", 1.15) == curves(say("aa 300 oh 300"))("aa", 1.15) > 0.5


@pytest.mark.parametrize("fps", RATES)
def test_tongue_rises_for_t_and_n_but_not_k(fps):
    frames = play(say("aa 300 DD 30 aa 300 kk 80 aa 300 nn 60 aa 300"), DEFAULT, fps)
    at, tongue = np.arange(frames.first, frames.last + 1) / fps, frames.channels["tongue_up"]
    assert [tongue[abs(at - moment) < 0.1].max() for moment in (1.3, 1.67, 2.02)] == [1, 0, 1]


def sizes(motion):
    """The usual gap and the range of the width, in millimetres."""
    gap, width = lips_of(play(babble(5, 60), motion, 24).mouth.movements)
    return np.array([np.percentile(gap, 75), width.std()])


def test_strength_tells_on_the_mouth_and_on_its_visemes():
    assert sizes(Motion(strength=0.5)) / sizes(DEFAULT) == pytest.approx(0.5, abs=0.05)
    assert (sizes(Motion(strength=1.5)) / sizes(DEFAULT)).min() > 1.35
    gaps = [mixed_lips(babble(5, 60), Motion(strength=value))[0].clip(0).mean() for value in (0.5, 1, 1.5)]
    assert gaps[2] > 1.2 * gaps[1] > 1.8 * gaps[0]


def test_the_jaw_and_the_lips_are_turned_up_separately():
    jaw, lips = (sizes(Motion(**{name: 1.5})) / sizes(DEFAULT) for name in ("jaw", "lips"))
    assert (jaw[0] > 1.3, jaw[1]) == (True, pytest.approx(1))
    assert (lips[0] < 1.15, lips[1] > 1.35) == (True, True)


def test_each_style_is_the_size_of_its_name():
    ratios = {name: sizes(motion) / sizes(DEFAULT) for name, motion in STYLES.items()}
    assert ratios["cartoon"].min() > 1.3
    assert ratios["mumble"].max() < 0.55
    assert ratios["song"][0] > 1.15
    assert ratios["anime"][0] > 1.15 > 1 > ratios["anime"][1]


def test_smoothness_does_what_it_says():
    take = babble(5, 60)
    bend = [np.abs(np.diff(play(take, Motion(smoothness=value), 60).channels["aa"], 2)).sum() for value in (0, 0.5, 1)]
    assert bend[0] > 1.2 * bend[1] > 1.3 * bend[2]


@pytest.mark.parametrize("step", [1, 2, 3])
def test_stepped_poses_change_only_on_their_frames(step):
    frames = play(babble(6, 60).shifted(-5), Motion(step=step), 24)
    changes = np.flatnonzero(np.diff(list(frames.channels.values())).any(0)) + frames.first + 1
    assert frames.interpolation == "CONSTANT"
    assert set((changes - 1) % step) == {0}
    assert np.diff(changes).min() == step


def test_a_line_plays_the_same_hours_into_a_scene():
    take = with_level(babble(7, 100), lambda times: -20 + 6 * np.sin(times * 4))
    early, late = play(take, DEFAULT, 24), play(take.shifted(3 * 3600), DEFAULT, 24)
    assert late.first - early.first == 3 * 3600 * 24
    assert np.allclose(list(early.channels.values()), list(late.channels.values()), atol=1e-4)


@pytest.mark.parametrize("style", STYLES)
def test_keys_are_sparse(style):
    frames = play(babble(8), STYLES[style], 24)
    keys = sum(len(thin(values, frames.interpolation).frames) for values in frames.channels.values())
    assert keys < 0.25 * len(frames) * len(frames.channels)


@pytest.mark.parametrize("start", np.arange(3) / 24)
def test_on_threes_the_open_vowel_of_my_is_not_the_one_dropped(start):
    assert play(say("PP 70 aa 80 ih 80 nn 70 E 200", start), Motion(step=3), 24).channels["aa"].max() > 0.5
