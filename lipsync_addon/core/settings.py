"""The settings of a bake, shared by the panel, the command line and the Python API."""

from dataclasses import dataclass, field

from .face import Face
from .messages import LipSyncError, check_range

AUTO = "auto"
ALGORITHMS = ("natural", "curves", "sequential", "duration", "lookahead")

LIMITS = {
    "morph_time": (0, 2000),
    "rise_time": (0, 2000),
    "close_time": (0, 2000),
    "silence": (0, 10000),
    "advance": (-5000, 5000),
    "strength": (0.1, 1.5),
    "smoothness": (0, 1),
    "loudness": (0, 1),
    "step": (0, 3),
    "jaw": (0, 2),
    "lips": (0, 2),
}


@dataclass(frozen=True)
class Motion:
    """How a take is played. Times are in milliseconds."""

    algorithm: str = AUTO  # `natural` for a take with cues, `curves` for a curve file
    morph_time: float = 100
    rise_time: float = 100
    close_time: float = 100
    silence: float = 400
    advance: float = 0
    finish_morphs: bool = False
    # The rest belong to `natural`.
    strength: float = 1.0
    smoothness: float = 0.5  # 0 is crisp
    loudness: float = 0.5
    step: int = 0  # 0 flows; 1, 2 and 3 hold each pose on ones, twos or threes
    jaw: float = 1.0  # these two are multiplied by the strength
    lips: float = 1.0
    in_range: bool = False  # however far those three are turned up, visemes add up to one whole shape at most

    def __post_init__(self) -> None:
        if self.algorithm not in (AUTO, *ALGORITHMS):
            raise LipSyncError(
                "Unknown algorithm '{name}': use one of {names}", name=self.algorithm, names=", ".join(ALGORITHMS)
            )
        for name, limits in LIMITS.items():
            check_range(name, getattr(self, name), *limits)


@dataclass(frozen=True)
class Settings:
    """Everything about a bake but its sources and its character."""

    motion: Motion = field(default_factory=Motion)
    preset: str | None = None  # a name or a file; None is the character's own mapping, or else the detected one
    nla: bool = False  # a new Action on an NLA track instead of the current Action
    face: Face = field(default_factory=lambda: Face(enabled=False))
    controls: bool = False  # the keys go on a few sliders, which drive the rig
    key_density: float = 1.0  # from only the main poses at 0, to every pose

    def __post_init__(self) -> None:
        check_range("key_density", self.key_density, 0, 1)
