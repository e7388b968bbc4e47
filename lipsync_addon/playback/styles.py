"""Named settings."""

from ..core.settings import Motion

STYLES = {
    "realistic": Motion(),
    "cartoon": Motion("natural", strength=1.3, jaw=1.1, lips=1.15, smoothness=0.2, loudness=0.7, in_range=True),
    "anime": Motion("natural", jaw=1.35, lips=0.8, smoothness=0.2, loudness=0.3, step=3, in_range=True),
    "mumble": Motion("natural", strength=0.7, jaw=0.6, lips=0.75, smoothness=0.85, loudness=0.3),
    "song": Motion(
        "natural", jaw=1.3, lips=1.1, smoothness=0.7, loudness=0.8, rise_time=150, close_time=250, in_range=True
    ),
}

# The seven set-ups of Ryoichiro Debuchi's study, which preferred the last.
STUDY_SETUPS = {
    "study1": Motion("sequential", finish_morphs=True),
    "study2": Motion("sequential"),
    "study3": Motion("duration", advance=300, finish_morphs=True),
    "study4": Motion("duration", advance=300),
    "study5": Motion("duration"),
    "study6": Motion("lookahead", finish_morphs=True),
    "study7": Motion("lookahead"),
}
