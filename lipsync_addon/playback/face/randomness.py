"""Chance that stays put. Each tenth of a second has dice of its own, so nothing depends on what came long before."""

import math
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...core.arrays import Floats, Indices, Mask

STEP = 0.1  # seconds

Bits = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Moments:
    """The times at which something may happen, in order."""

    times: Floats
    bits: Bits

    @classmethod
    def between(cls, start: float, end: float, origin: float, seed: str) -> "Moments":
        """They are counted from `origin`, and so move with it."""
        steps = np.arange(math.ceil((start - origin) / STEP - 1e-6), math.ceil((end - origin) / STEP - 1e-6))
        return cls(origin + steps * STEP, _mixed(steps.astype(np.int64).view(np.uint64), seed))

    def only(self, kept: Mask | Indices) -> "Moments":
        return Moments(self.times[kept], self.bits[kept])

    def at(self, times: Floats) -> "Moments":
        """These times, with the dice of the moments that follow them."""
        return Moments(times, self.bits[np.searchsorted(self.times, times - 1e-6).clip(max=len(self.times) - 1)])

    def dice(self, purpose: str, low: float = 0.0, high: float = 1.0) -> Floats:
        return np.asarray(low + (high - low) * (_mixed(self.bits, purpose) >> np.uint64(11)) / 2.0**53)

    def picked(self, purpose: str, interval: Floats | float, favour: Floats | float = 1.0) -> "Moments":
        """Moments about `interval` apart, and more likely by their `favour`.

        One is picked if it throws higher than all within half an interval (Matérn's second hard-core process).
        """
        throws = self.dice(purpose) ** (1 / favour)
        reaches = (np.broadcast_to(interval, throws.shape) / STEP / 2).astype(np.intp)
        wins = np.zeros(len(throws), bool)
        for reach in np.unique(reaches).tolist():
            highest = sliding_window_view(np.pad(throws, reach), 2 * reach + 1).max(axis=1)
            wins |= (reaches == reach) & (throws == highest)
        return self.only(wins)


def _mixed(bits: Bits, text: str) -> Bits:
    """SplitMix64's finaliser. Unlike numpy's generators, it gives the same in every version."""
    bits = (bits + np.uint64(zlib.crc32(text.encode(errors="replace")) << 24)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))
