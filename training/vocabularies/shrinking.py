"""Shrinks a language model to the common pronunciations and the pairs that tell most."""

from pathlib import Path

import numpy as np
from scipy import sparse

from lipsync_addon.speech.phones import NUMBER, PAUSE
from lipsync_addon.speech.vocabulary import STEP, STRAY
from training.vocabularies.language_models import Model

UNKNOWN_SHARE = 0.01  # of the words said
RAREST_PHONE, PAUSE_SHARE = 0.005, 0.15  # of the frames


def _steps(logarithms: np.ndarray) -> np.ndarray:
    return np.round(logarithms / STEP).astype(np.int8)


def write(path: Path, model: Model, word_count: int, pair_count: int) -> None:
    spellings, words, alone, together = model
    # From here on a word is a pronunciation: "two" and "too" are one, and "the" is two.
    numbers: dict[bytes, int] = {}
    said = [
        (1 / len(ways), word, numbers.setdefault(bytes(NUMBER[phone] for phone in way), len(numbers)))
        for word, ways in enumerate(words)
        for way in ways
    ]
    shares, rows, columns = zip(*said, strict=True)
    saying = sparse.csc_array((shares, (rows, columns)), (len(words), len(numbers)))
    common = sorted(np.array(list(numbers), object)[np.argsort(alone @ -saying, kind="stable")[: word_count - 1]])
    saying = saying[:, [numbers[way] for way in common]]
    commonest = sparse.csc_array(saying * alone[:, None]).argmax(axis=0)
    alone, pairs = alone @ saying, (saying.T @ together @ saying).tocoo()
    gains = np.log(pairs.data / alone[pairs.row] / alone[pairs.col])
    kept = np.argsort(-pairs.data * np.maximum(gains + 1, 0), kind="stable")[:pair_count]
    kept = kept[np.lexsort((pairs.col[kept], pairs.row[kept]))]
    first, second = pairs.row[kept], pairs.col[kept]
    # What the listed pairs leave of a word's chances is shared among all other words.
    left = 1 - np.bincount(first, pairs.data[kept], word_count - 1) / alone
    others = np.maximum(left, 0.05) / (1 - np.bincount(first, alone[second], word_count - 1))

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
        spellings=np.frombuffer(" ".join(spellings[word] for word in commonest).encode(), np.uint8),
        usual=usual.astype(np.float32),
        parent_steps=np.array([node - places[start[:-1]] for start, node in places.items()], np.int32),
        phones=np.array([start[-1] if start else PAUSE for start in places], np.int8),
        promises=_steps(np.log(best)),
        end_steps=np.diff([0, *(places[way] for way in [*common, bytes([STRAY])])]).astype(np.uint8),
        alone=_steps(np.log([*alone, UNKNOWN_SHARE])),
        pair_steps=np.diff(first.astype(np.int64) * word_count + second, prepend=0).astype(np.int32),
        pair_gains=_steps(gains[kept]),
        other_gains=_steps(np.log([*others, 1])),
    )
