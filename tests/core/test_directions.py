from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spoken import line_of, two_voices

from lipsync_addon.core import voices
from lipsync_addon.core.edits import words as word_edits
from lipsync_addon.core.edits.directions import Directions
from lipsync_addon.core.edits.words import Span, amount_of, moved, with_amount
from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.core.phones import PHONES_OF
from lipsync_addon.core.timeline import Cue, Curves, Phone, Signal, Take, Word, join
from lipsync_addon.core.words import Guess

HEARD = Take(**line_of("map sea nap , too , map map"))
SHIFTS = st.sampled_from([-2, -0.3, -0.02, 0, 0.02, 0.3, 2])
STEPS = st.tuples(st.sampled_from("mmmsda"), st.booleans(), st.integers(0, 20), st.integers(1, 3), SHIFTS, SHIFTS)


def rounded(tier):
    return [(round(item.start, 3), round(item.end, 3), *item[2:]) for item in tier]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(STEPS, max_size=6))
def test_any_edits_keep_each_tier_in_order_and_come_back_from_storage(steps):
    shown, directions = HEARD, Directions()
    for kind, by_words, first, count, start_by, end_by in steps:
        if not (tier := shown.words if by_words else shown.cues):
            continue
        span = Span.of(tier[first % len(tier) :][:count])
        if kind in "ms":
            edited = moved(shown, span, start_by, start_by if kind == "m" else end_by, by_words)[0]
            assert [cue.viseme for cue in edited.cues] == [cue.viseme for cue in shown.cues]
        else:
            edited = word_edits.deleted(shown, span) if kind == "d" else with_amount(shown, span, 1.5)
        directions = Directions.unpacked(*directions.after(shown, edited).packed())
        shown = directions.over(HEARD)
        for name in ("cues", "words", "amounts"):
            items = getattr(shown, name)
            assert rounded(items) == rounded(getattr(edited, name))
            assert all(item.end > item.start >= 0 for item in items)
            assert all(before.end <= after.start + 1e-3 for before, after in pairwise(items))


def test_a_moved_word_takes_its_cues_and_amount_and_only_its_neighbours_give_way():
    take = with_amount(HEARD, Span.of(HEARD.words[1:2]), 1.5)
    edited, span = moved(take, Span.of(take.words[1:2]), 0.1, 0.1, by_words=True)
    assert span == pytest.approx((1.0, 1.4))
    assert rounded(edited.words[:3]) == [(0.5, 1.0, "map"), (1.0, 1.4, "sea"), (1.4, 1.7, "nap")]
    assert rounded(edited.cues[3:5]) == [(1.0, 1.1, "SS", 1), (1.1, 1.4, "ih", 1)]
    assert rounded(edited.amounts) == [(1.0, 1.4, 1.5)]
    assert edited.cues[8:] == take.cues[8:]


def with_phones(take):
    return replace(take, phones=tuple(Phone(cue.start, cue.end, PHONES_OF[cue.viseme][0]) for cue in take.cues))


def test_phones_stay_with_their_cues_when_a_word_is_moved_deleted_or_given_away():
    take = with_phones(HEARD)
    span = Span.of(take.words[1:2])
    for edited in (moved(take, span, 0.1, 0.15, by_words=True)[0], word_edits.deleted(take, span)):
        shown = Directions().after(take, edited).over(take)
        assert shown.cues != take.cues
        assert rounded(shown.phones) == rounded(with_phones(shown).phones)
    second = voices.spoken_by(with_phones(Take(**two_voices())), ["2"])
    assert [phone.symbol for phone in second.phones] == ["t", "uw", "t", "uw"]


def test_a_retyped_word_keeps_its_amount():
    span = Span.of(HEARD.words[2:3])
    typed = word_edits.replaced(
        with_amount(HEARD, span, 0.5), span, Take((Cue(*span, "PP"),), words=(Word(*span, "m"),))
    )
    assert amount_of(typed, typed.words[2]) == 0.5


def test_the_curves_that_were_heard_do_not_outlive_an_edit_of_the_cues():
    heard = replace(HEARD, curves=Curves(np.zeros(1), {"aa": np.ones(1)}))
    assert Directions().after(heard, word_edits.deleted(heard, Span.of(heard.words[:1]))).over(heard).curves is None


def test_a_retyped_word_and_its_amount_fit_over_another_analysis_without_scraps():
    span = Span.of(HEARD.words[2:3])
    new = Take((Cue(*span, "PP"),), words=(Word(*span, "mmm"),))
    directions = Directions().after(HEARD, with_amount(word_edits.replaced(HEARD, span, new), span, 0.5))
    shown = directions.over(HEARD.shifted(0.03))
    assert [word.text for word in shown.words] == ["map", "sea", "mmm", "too", "map", "map"]
    assert [amount_of(shown, word) for word in shown.words] == [1, 1, 0.5, 1, 1, 1]


def test_a_guess_stays_one_when_moved_and_is_known_once_typed():
    heard = Take(HEARD.cues, words=tuple(Guess(*word) for word in HEARD.words))
    span = Span.of(heard.words[3:4])
    typed = word_edits.replaced(heard, span, Take(heard.cues[8:10], words=HEARD.words[3:4]))
    for edited, kind in ((moved(heard, span, 0.1, 0.1, True)[0], Guess), (typed, Word)):
        assert type(Directions.unpacked(*Directions().after(heard, edited).packed()).over(heard).words[3]) is kind


def test_each_cue_goes_to_exactly_one_voice_even_outside_the_turns():
    take = Take(**two_voices())
    take = voices.given(take, Span(0.9, 1.2), "2")
    first, second = (voices.spoken_by(take, [voice]) for voice in "12")
    assert sorted(first.cues + second.cues) == list(take.cues)
    assert [word.text for word in second.words] == ["nap", "too", "too"]


def test_a_voice_is_found_by_name_or_number():
    assert [voices.find_voice(("Bob", "ANN"), wanted, "a.wav") for wanted in ("1", "ann", " 2")] == [
        "Bob",
        "ANN",
        "ANN",
    ]
    with pytest.raises(LipSyncError, match="no voice '3': it has Bob, ANN"):
        voices.find_voice(("Bob", "ANN"), "3", "a.wav")


def test_joined_lines_keep_their_own_strength_from_start_to_end():
    weak = Take(**line_of("map"), strength=Signal(np.zeros(1), np.array([0.3])))
    strength = join([weak, Take(**line_of("map", start=1.2))]).strength
    assert np.interp([0, 0.89, 1.21, 9], strength.times, strength.values) == pytest.approx([0.3, 0.3, 1, 1])


@pytest.mark.parametrize("seconds", [0.25, -0.2])
def test_a_word_whose_cues_reach_a_little_past_it_moves_into_the_silence(seconds):
    take = Take((Cue(0.49, 0.7, "DD"), Cue(0.7, 0.92, "oh")), words=(Word(0.5, 0.9, "door"),))
    after, _ = word_edits.moved(take, Span.of(take.words), seconds, seconds, by_words=True)
    assert after.words[0][:2] == pytest.approx((0.5 + seconds, 0.9 + seconds))
