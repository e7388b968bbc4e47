"""Shrinks PocketSphinx's English language model to the common pronunciations and the pairs that tell most."""

import struct
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from lipsync_addon.speech.english import look_up
from lipsync_addon.speech.phones import NUMBER, PAUSE
from lipsync_addon.speech.vocabulary import STEP, STRAY

WORDS, PAIRS = 32000, 1200000
UNKNOWN_SHARE = 0.01  # of the words said
RAREST_PHONE, PAUSE_SHARE = 0.005, 0.15  # of the frames
_LEVELS = 65536
_LOG_BASE = np.log(1.0001)


def _read_model() -> tuple[list[str], np.ndarray, sparse.csr_array]:
    """The words, the chance of each, and the chance of each listed pair [first, second], from Sphinx's trie format."""
    from pocketsphinx import get_model_path

    data = Path(get_model_path("en-us/en-us.lm.bin")).read_bytes()
    (singles,) = struct.unpack_from("<I", data, 20)
    levels = np.frombuffer(data, "<f4", 3 * _LEVELS, 36)
    table = np.frombuffer(data, "<f4,<f4,<u4", singles + 1, 36 + levels.nbytes)
    packed = sliding_window_view(np.frombuffer(data, "u1", offset=36 + levels.nbytes + table.nbytes), 8)
    # A pair is its first word in 17 bits, two levels in 16 each, and 21 bits that lead to the triples.
    bits = 70 * np.arange(table["f2"][-1], dtype=np.int64)
    fields = packed[bits >> 3].view("<i8")[:, 0] >> (bits & 7)
    first, second = fields & (2**17 - 1), np.repeat(np.arange(singles), np.diff(table["f2"]))
    alone = np.exp(table["f0"][:-1] * _LOG_BASE)
    together = alone[first] * np.exp(levels[(fields >> 33) % _LEVELS] * _LOG_BASE)
    words = [word.decode() for word in data.rsplit(b"\0", singles + 1)[1:-1]]
    return words, alone, sparse.csr_array((together, (first, second)), (singles, singles))


def _steps(logarithms: np.ndarray) -> np.ndarray:
    return np.round(logarithms / STEP).astype(np.int8)


def write(path: Path) -> None:
    words, alone, together = _read_model()
    # From here on a word is a pronunciation: "two" and "too" are one, and "the" is two.
    numbers: dict[bytes, int] = {}
    said = [
        (1 / len(ways), word, numbers.setdefault(bytes(NUMBER[phone] for phone in way), len(numbers)))
        for word, ways in enumerate(map(look_up, words))
        for way in ways
    ]
    shares, rows, columns = zip(*said, strict=True)
    saying = sparse.csc_array((shares, (rows, columns)), (len(words), len(numbers)))
    common = sorted(np.array(list(numbers), object)[np.argsort(alone @ -saying, kind="stable")[: WORDS - 1]])
    saying = saying[:, [numbers[way] for way in common]]
    alone, pairs = alone @ saying, (saying.T @ together @ saying).tocoo()
    gains = np.log(pairs.data / alone[pairs.row] / alone[pairs.col])
    kept = np.argsort(-pairs.data * np.maximum(gains + 1, 0), kind="stable")[:PAIRS]
    kept = kept[np.lexsort((pairs.col[kept], pairs.row[kept]))]
    first, second = pairs.row[kept], pairs.col[kept]
    # What the listed pairs leave of a word's chances is shared among all other words.
    left = 1 - np.bincount(first, pairs.data[kept], WORDS - 1) / alone
    others = np.maximum(left, 0.05) / (1 - np.bincount(first, alone[second], WORDS - 1))

    places, best = {b"": 0}, [1.0]
    for way, chance in zip([*common, bytes([STRAY])], [*alone, UNKNOWN_SHARE], strict=True):
        for length in range(1, len(way) + 1):
            if (node := places.setdefault(way[:length], len(places))) == len(best):
                best.append(0)
            best[node] = max(best[node], chance)
    usual = np.bincount(list(b"".join(common)), alone.repeat([len(way) for way in common]), STRAY)
    usual = np.maximum(usual / usual.sum(), RAREST_PHONE)
    usual[PAUSE] = PAUSE_SHARE
    np.savez_compressed(
        path,
        usual=usual.astype(np.float32),
        parent_steps=np.array([node - places[start[:-1]] for start, node in places.items()], np.int32),
        phones=np.array([start[-1] if start else PAUSE for start in places], np.int8),
        promises=_steps(np.log(best)),
        end_steps=np.diff([0, *(places[way] for way in [*common, bytes([STRAY])])]).astype(np.uint8),
        alone=_steps(np.log([*alone, UNKNOWN_SHARE])),
        pair_steps=np.diff(first.astype(np.int64) * WORDS + second, prepend=0).astype(np.int32),
        pair_gains=_steps(gains[kept]),
        other_gains=_steps(np.log([*others, 1])),
    )
