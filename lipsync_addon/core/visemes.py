"""The MPEG-4 / Oculus viseme set, and the two other columns of the viseme CSV."""

SILENCE = "sil"
CONSONANTS = ("PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR")
VOWELS = ("aa", "E", "ih", "oh", "ou")
TOUCHING = ("PP", "FF")  # the lips meet each other, or the teeth
SHAPES = CONSONANTS + VOWELS
VISEMES = (SILENCE, *SHAPES)

TONGUE_UP = "tongue_up"
VOLUME = "Vol"  # decibels, not a weight
SILENT_DB = -96.0
MAX_WEIGHT = 10.0  # the most that a shape key can be set to

EXAMPLES = {
    SILENCE: "rest",
    "PP": "p, b, m",
    "FF": "f, v",
    "TH": "th",
    "DD": "t, d",
    "kk": "k, g",
    "CH": "ch, j, sh",
    "SS": "s, z",
    "nn": "n, l",
    "RR": "r",
    "aa": "car, あ",
    "E": "bed, え",
    "ih": "see, い",
    "oh": "toe, お",
    "ou": "book, う",
    TONGUE_UP: "t, d, n, l",
}
