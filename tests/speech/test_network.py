from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from lipsync_addon.core.vocalisations import KINDS
from lipsync_addon.speech import features, hearing, network
from lipsync_addon.speech.phones import PHONES


def test_numpy_says_what_pytorch_said():
    with np.load(Path(__file__).with_name("witness.npz")) as witness:
        samples, expected = witness["samples"], witness["probabilities"]
    mel, _ = features.measure(samples, 16000, 0, len(expected))
    assert np.abs(network.predict(features.normalise(mel), network.load()) - expected).max() < 2e-3
    assert len(set(expected.argmax(axis=1))) > 10


@pytest.mark.parametrize("frames", [42, 64, 200, 1280, 1282, 2512, 2514, 9998])
def test_windows_cover_a_stretch_with_no_more_than_their_overlaps(frames):
    spans = hearing.windows(10, 10 + frames)
    lengths = [span.stop - span.start for span in spans]
    assert (spans[0].start, spans[-1].stop) == (10, 10 + frames)
    assert all(one.stop - other.start == hearing.OVERLAP for one, other in pairwise(spans))
    assert all(length % network.STRIDE == 0 for length in lengths)
    assert min(frames, network.WINDOW // 2) <= min(lengths) <= max(lengths) <= network.WINDOW


def test_one_window_fades_into_the_next():
    def spread(_work, jobs, _seconds, _progress):
        """Each window is sure of a phone of its own."""
        return (
            np.tile(np.eye(len(PHONES) + len(KINDS), dtype="f")[number + 1], (len(job), 1))
            for number, job in enumerate(jobs)
        )

    noise = np.random.default_rng(0).normal(0, 0.1, 3 * network.WINDOW * 160)
    noise *= 1 + 0.5 * np.sin(np.arange(len(noise)) / 2000)  # or it would be a hum
    probabilities = hearing.hear(noise, 16000, lambda share: None, spread).probabilities
    assert set(probabilities.argmax(axis=1)) == {1, 2, 3, 4}
    assert np.abs(np.diff(probabilities, axis=0)).max() < 0.04
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
