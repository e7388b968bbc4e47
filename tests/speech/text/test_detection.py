import pytest

from lipsync_addon.speech.text import read


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Close the window"),
        ("en", "No"),
        ("es", "¿Dónde estás?"),
        ("fr", "Il pleut encore"),
        ("de", "Wo bist du?"),
        ("it", "Non lo so"),
        ("pt", "Não sei"),
        ("ru", "Где ты?"),
        ("ko", "어디야"),
        ("zh", "你在哪里"),
        ("zh", "出身于北海道札幌市"),
        ("zh", "你在哪裡"),
        ("ja", "駅前"),
        ("ja", "どこ"),
        ("ja", "doko ni iru no"),
    ],
)
def test_a_short_line_tells_its_language(language, text):
    script = read(text)
    assert (script.language, script.unread) == (language, [])


@pytest.mark.parametrize(
    ("language", "line"),
    [("fr", "Je marche seule dans les rues de la ville"), ("ja", "夜の街をひとりで歩いてゆく")],
)
def test_an_english_line_in_a_song_is_read_as_english(language, line):
    script = read(f"{line}\nI never let you go\n{line}")
    assert script.language == language
    assert script.words[script.line_starts[1] : script.line_starts[2]] == read("I never let you go").words


def test_english_words_within_a_line_are_read_as_english():
    assert read("Dime que me quieres esta noche, right now").words[-1][0] == read("now").words[0][0]


def test_the_other_lines_settle_a_doubtful_one():
    assert read("Ich weiß nicht, wo wir sind\nUnd du bist nicht hier\nWas war").words[-1][0][0] == "v"
    assert read("I don't know where we are\nAnd you are not here\nWas war").words[-1][0][0] == "w"
    assert read("君を待っている\n世界").words[-3:] == read("せかい").words


def test_a_doubtful_text_is_offered_both_ways():
    assert {("d", "i"), ("d", "ay", "ay2")} <= set(read("die").words[0])
    assert {way[0] for way in read("世界").words[0]} == {"s", "sh"}


def test_a_number_is_in_the_language_of_its_line():
    assert read("I have 2 sisters\nTengo 2 hermanas pequeñas").words[5][0][-2:] == ("o", "s")


def test_the_setting_decides():
    assert read("chat", "fr").words[0][0] == ("sh", "a")
    assert read("chat", "en").words == [(("ch", "ae", "t"),)]
    assert read("世界", "ja").words == read("せかい").words
    assert read("Hoe gaat het met jou", "de").language == "de"


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("Ik weet niet waarom je weggaat", "waarom"),
        ("Nie wiem, dlaczego odchodzisz", "dlaczego"),
        ("Neden gittiğini bilmiyorum", "bilmiyorum"),
        ("Я не знаю, чому ти йдеш від мене", "чому"),
        ("नमस्ते दुनिया", "नमस्ते"),
        ("我唔知佢喺邊度", "我唔知佢喺邊度"),
    ],
)
def test_other_languages_are_not_guessed_at(text, unread):
    script = read(text)
    assert script.language == ""
    assert unread in script.unread
