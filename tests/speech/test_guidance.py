"""The transcript's effect on made-up probabilities, where the truth is known exactly."""

import numpy as np
import pytest

from lipsync_addon.speech.guidance import WHOLE_PHONES, follow
from lipsync_addon.speech.phones import NUMBER, PAUSE, PHONES
from lipsync_addon.speech.text import read

LINES = [
    "maybe the purple bus stopped before the bridge",
    "nobody remembers the name of that company",
    "please bring my umbrella back by september",
    "a big brown bear was sleeping behind the barn",
]
MISHEARD = {"p": "t", "b": "d", "m": "n"}
LIPS = [NUMBER[phone] for phone in MISHEARD]


def speak(*lines):
    """What was said in each frame, and a hearing of it that narrowly misses every closure."""
    phones = [p for line in lines for p in ["sil"] * 6 + [p for word in read(line).words for p in word[0]]]
    truth = np.repeat([NUMBER[phone] for phone in phones], 7)
    heard = np.repeat([NUMBER[MISHEARD.get(phone, phone)] for phone in phones], 7)
    one_hot = np.eye(len(PHONES), dtype=np.float32)
    return truth, 0.3 * one_hot[truth] + 0.7 * one_hot[heard]


def closures_found(lines, transcript):
    truth, probabilities = speak(*lines)
    notes = follow(probabilities, read(transcript), lambda share: None).notes
    right = probabilities.argmax(axis=1) == truth
    return right[np.isin(truth, LIPS)].mean(), right[~np.isin(truth, LIPS)].mean(), notes


def test_the_transcript_settles_what_was_unclear():
    lips, others, notes = closures_found(LINES, "\n".join(LINES))
    assert (lips > 0.85, others > 0.97, notes) == (True, True, [])


@pytest.mark.parametrize(
    ("order", "least"),
    [([0, 3], 0.85), ([0, 1, 1, 2, 3], 0.85), ([3] * 9 + [0, 1, 2, 3] * 6, 0.85)],
    ids=["lines cut", "a retake", "out of order"],
)
def test_it_finds_its_place_again(order, least):
    lips, others, _ = closures_found([LINES[number] for number in order], "\n".join(LINES * (1 + len(order) // 6 * 2)))
    assert lips > least
    assert others > 0.97


@pytest.mark.parametrize("between_lines", ["\n", " "])
def test_a_chorus_written_once_is_followed_each_time(between_lines):
    sung = [LINES[number] for number in (0, 1, 2, 3, 1, 2, 1, 2, 2, 0, 1, 2)]
    truth, probabilities = speak(*sung)
    followed = follow(probabilities, read("[Chorus]\n" + between_lines.join(LINES)), lambda share: None)
    assert [word.text for word in followed.words] == " ".join(sung).split()
    assert np.mean(probabilities.argmax(axis=1) == truth) > 0.97
    assert followed.notes == []


def test_the_words_are_as_written_and_where_they_were_said():
    truth, probabilities = speak("毎日、新聞を読む")
    words = follow(probabilities, read("毎日、新聞を読む。"), lambda share: None).words
    assert "".join(word.text for word in words) == "毎日新聞を読む"
    assert (words[0].first, words[-1].end) == (np.flatnonzero(truth)[0], len(truth))
    assert 2 <= len(words) <= 4


def test_a_held_note_keeps_its_written_vowel():
    truth, probabilities = speak("ぼくの たのしみです")
    note = np.flatnonzero(truth == NUMBER["o"])[3]
    held = np.tile(probabilities[note], (120, 1))
    held[50:70] = 0.98 * np.eye(len(PHONES))[NUMBER["uu"]] + 0.02 * held[0]
    probabilities = np.insert(probabilities, note, held, axis=0)
    follow(probabilities, read("ぼくの たのしみです"), lambda share: None)
    assert set(probabilities[note : note + 120].argmax(axis=1)) == {NUMBER["o"]}


def test_a_note_that_drifts_from_its_vowel_stays_with_its_word():
    lines = "please bring my umbrella to the keeper", "of the purple bus before the bridge"
    one_hot = np.eye(len(PHONES), dtype=np.float32)
    first, second = (one_hot[speak(line)[0]] for line in lines)
    note = one_hot[np.repeat([NUMBER["ah"], NUMBER["ey2"], NUMBER["ah"], PAUSE], 60)]
    words = follow(np.vstack([first[:-7], note, second]), read("\n".join(lines)), lambda share: None).words
    assert [word.text for word in words] == " ".join(lines).split()
    assert words[6].end == len(first) - 7 + 180


def test_a_short_word_left_out_is_not_swallowed_by_its_neighbours():
    truth, probabilities = speak("nobody remembers a name of that company")
    one_hot = np.eye(len(PHONES), dtype=np.float32)
    word = np.flatnonzero(truth == NUMBER["z"])[-1] + 1 + np.arange(7)
    probabilities[word] = 0.97 * one_hot[truth[word]] + 0.03 * one_hot[NUMBER["z"]]
    follow(probabilities, read("nobody remembers name of that company"), lambda share: None)
    assert np.array_equal(probabilities[word].argmax(axis=1), truth[word])


def test_a_miswritten_mora_is_left_to_the_sound():
    truth, _ = speak("あしたの ごごは としょかんで しゅくだいを します")
    probabilities = 0.9 * np.eye(len(PHONES), dtype=np.float32)[truth] + 0.1 / len(PHONES)
    settled, *_ = follow(probabilities, read("あしたの ごごは としょしんで しゅくだいを します"), lambda share: None)
    assert settled[truth > 0].mean() > 0.8
    assert np.array_equal(probabilities.argmax(axis=1), truth)


def test_an_ad_lib_is_left_to_the_sound():
    _, others, _ = closures_found([LINES[0], "oh look at these tiny yellow shoes", LINES[1]], " ".join(LINES[:2]))
    assert others > 0.97


@pytest.mark.parametrize(
    "text", ["we often waited for such heavy rain to finish", "全然違う文章", "わたしはがくせいです"]
)
def test_a_wrong_transcript_changes_nothing_and_says_so(text):
    _, probabilities = speak(*LINES)
    before = probabilities.copy()
    assert follow(probabilities, read(text), lambda share: None).notes
    assert np.array_equal(probabilities, before)


def test_a_long_take_is_followed_to_its_end():
    rng = np.random.default_rng(0)
    lines = [" ".join(rng.choice(" ".join(LINES).split(), 8)) for _ in range(90)]
    lips, others, _ = closures_found(lines[:20] + lines[60:], "\n".join(lines))
    assert sum(len(word[0]) for word in read(" ".join(lines)).words) > WHOLE_PHONES
    assert lips > 0.85
    assert others > 0.97


def unclear(*lines):
    """As from a poor microphone: what was said is always the network's second choice."""
    truth, _ = speak(*lines)
    one_hot = np.eye(len(PHONES), dtype=np.float32)
    return np.where(truth[:, None] > 0, 0.25 * one_hot[truth] + 0.75 * one_hot[NUMBER["zh"]], one_hot[truth])


@pytest.mark.parametrize("line", [LINES[0], "bring money"])
def test_an_unclear_recording_follows_its_own_words_and_no_others(line):
    followed = follow(unclear(line), read(line), lambda share: None)
    assert ([word.text for word in followed.words], followed.notes) == (line.split(), [])
    assert follow(unclear(line), read(LINES[1]), lambda share: None).words == []


def cues(*lines):
    return "".join(f"00:{start:02}.000 --> 00:{end:02}.000\n{words}\n\n" for start, end, words in lines)


@pytest.mark.parametrize(("silence", "speaker"), [(0, "ANN"), (1000, "BOB")])
def test_times_say_which_of_two_like_lines_was_said(silence, speaker):
    _, probabilities = speak(LINES[0])
    script = read(cues((0, 3, f"ANN: {LINES[0]}"), (10, 13, f"BOB: {LINES[0]}")))
    words = follow(np.pad(probabilities, ((silence, 0), (0, 0)), "edge"), script, lambda share: None).words
    assert [script.speakers[word.written] for word in words] == [speaker] * 8


@pytest.mark.parametrize(("start", "found"), [(0, ["Jump"]), (30, [])])
def test_a_short_line_among_cut_ones_is_believed_at_its_time(start, found):
    script = read(cues((start, start + 1, "Jump!"), (40, 43, LINES[1])))
    assert [word.text for word in follow(speak("jump")[1], script, lambda share: None).words] == found


def test_wrong_times_lose_no_words():
    script = read(cues((50, 53, LINES[0]), (0, 1, LINES[1])))
    assert len(follow(speak(*LINES[:2])[1], script, lambda share: None).words) == 15


def test_an_unheard_direction_is_not_missed():
    assert closures_found(LINES[:1], f"*hops from one foot to the other all along* {LINES[0]}")[2] == []


def test_a_lines_last_word_is_found_after_dropped_ones():
    words = follow(speak(f"{LINES[0]} today")[1], read(f"{LINES[0]} far from home today"), lambda share: None).words
    assert [word.text for word in words] == [*LINES[0].split(), "today"]


def test_the_mouth_moves_through_a_word_that_a_band_hides():
    script = read("the people came marching over the mountain and down to the water")
    units = [[NUMBER[phone] for phone in word[0] for _ in range(6)] for word in script.words]
    units[3][6:6] = [NUMBER["aa"]] * 12
    probabilities = (0.99 * np.eye(len(PHONES))[np.concatenate(units)] + 0.01 / len(PHONES)).astype(np.float32)
    hidden = sum(map(len, units[:3])) + np.arange(12, 18)  # the middle of the long vowel of "marching"
    probabilities[hidden] = probabilities[hidden] * 0.01 + 0.99 * (np.arange(len(PHONES)) == PAUSE)
    assert len(follow(probabilities, script, lambda _: None).words) == len(units)
    assert probabilities[hidden, PAUSE].max() < 0.5
