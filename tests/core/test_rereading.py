"""Finding the words of one reading in another, and carrying directions over."""

from dataclasses import replace

import numpy as np
import pytest
from spoken import SHAPES_OF, line_of

from lipsync_addon.core.edits import words as edits
from lipsync_addon.core.edits.carry_directions import carry_directions
from lipsync_addon.core.edits.directions import Directions
from lipsync_addon.core.edits.rereading import BAND, reread
from lipsync_addon.core.edits.words import Span
from lipsync_addon.core.timeline import Cue, Take, Word
from lipsync_addon.core.words import Guess


def said(text, start=0.5):
    return Take(**line_of(text, start))


def guessed(take):
    """No guess is right."""
    return replace(take, words=tuple(Guess(*word[:2], f"{word.start}") for word in take.words))


def middles(take):
    return np.array([(word.start + word.end) / 2 for word in take.words])


@pytest.mark.parametrize("known_by", [lambda take: take, guessed, lambda take: Take(take.cues)])
def test_words_are_found_through_a_new_pace_and_new_pauses(known_by):
    old, new = said("map too sea nap too"), said("map too , , sea nap , too").retimed(lambda times: 1.3 * times + 1)
    found = reread(known_by(old), known_by(old), known_by(new))
    assert found.found.all()
    assert found.moved(middles(old)) == pytest.approx(middles(new), abs=1e-4)


@pytest.mark.parametrize("known_by", [lambda take: take, guessed])
@pytest.mark.parametrize("text", ["map too nap too map", "map too map nap too map"], ids=["dropped", "replaced"])
def test_a_word_that_is_gone_is_not_found(text, known_by):
    old = known_by(said("map too sea nap too map"))
    assert reread(old, old, known_by(said(text, 1))).found.tolist() == [True, True, False, True, True, True]


def test_a_moment_just_before_a_word_keeps_its_distance_in_a_longer_pause():
    old = said("map , too")
    assert reread(old, old, said("map , , , , too")).moved(np.array([1.25])) == pytest.approx(2.45)


def test_a_take_longer_than_the_band_is_followed_past_what_was_cut():
    words = np.random.default_rng(0).choice(list(SHAPES_OF), 2 * BAND).tolist()
    old, new = said(" ".join(words)), said(" ".join(words[:200] + words[260:]))
    found = reread(old, old, new)
    assert found.moved(middles(old))[400:] == pytest.approx(middles(new)[340:], abs=1e-4)
    assert (~found.found).sum() == pytest.approx(60, abs=3)


HEARD = said("map too sea nap")
AGAIN = said("map , too , sea , nap", 1).retimed(lambda times: 2 * times)


def carried(edited, new=AGAIN):
    result = carry_directions(Directions().after(HEARD, edited), HEARD, new)
    return result.directions.over(new), result


def span(number):
    return Span.of([HEARD.words[number]])


def test_a_deleted_word_is_deleted_whole():
    shown, _ = carried(edits.deleted(HEARD, span(1)))
    assert [word.text for word in shown.words] == ["map", "sea", "nap"]
    assert [cue.viseme for cue in shown.cues] == ["PP", "aa", "PP", "SS", "ih", "nn", "aa", "PP"]


def test_a_retyped_word_takes_the_time_of_the_word_that_is_heard_for_it():
    typed = Take((Cue(0.9, 1.0, "FF"), Cue(1.0, 1.3, "oh")), words=(Word(0.9, 1.3, "foe"),))
    shown, _ = carried(edits.replaced(HEARD, span(1), typed))
    assert shown.words[1] == pytest.approx((3.6, 4.4, "foe"), abs=1e-4)
    assert [cue[:3] for cue in shown.cues[3:6]] == [
        pytest.approx(cue, abs=1e-4) for cue in ((3.6, 3.8, "FF"), (3.8, 4.4, "oh"), (5.2, 5.4, "SS"))
    ]


def test_a_move_of_the_old_analysis_stays_behind():
    shown, result = carried(edits.moved(HEARD, span(1), 0.05, 0.05, by_words=True)[0])
    assert (shown.cues, shown.words, result.had_timing) == (AGAIN.cues, AGAIN.words, True)


def test_an_amount_skips_a_new_word_and_is_left_where_its_word_is_gone():
    louder = edits.with_amount(HEARD, Span(0.5, 1.7), 1.5)
    shown, _ = carried(louder, said("map nap too sea nap"))
    assert [edits.amount_of(shown, word) for word in shown.words] == [1.5, 1, 1.5, 1.5, 1]
    shown, result = carried(louder, said("map sea nap"))
    assert [edits.amount_of(shown, word) for word in shown.words] == [1.5, 1.5, 1]
    assert {result.rereading.words[each].text for each in result.rereading.word_at(result.left)} == {"too"}
