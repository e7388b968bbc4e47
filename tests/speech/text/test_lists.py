import gzip

import pytest

from lipsync_addon.core.word_lists import WordList
from lipsync_addon.speech.text.spelling import LISTS


@pytest.fixture
def words(tmp_path):
    path = tmp_path / "words.txt.gz"
    path.write_bytes(gzip.compress("a\t1\nab\t2\t3\nabcd\t4\n空\t5".encode()))
    return WordList(path)


def test_only_whole_words_are_found(words):
    assert [words.fields(word) for word in ("ab", "abc", "空", "龍")] == [["2", "3"], [], ["5"], []]


def test_every_word_that_begins_at_a_place_is_found(words):
    assert list(words.words_at("xabcde", 1)) == [(2, ["1"]), (3, ["2", "3"]), (5, ["4"])]


def test_the_lists_stay_small():
    assert sum(path.stat().st_size for path in [*LISTS.iterdir(), LISTS.with_name("english.txt.gz")]) < 6_000_000
