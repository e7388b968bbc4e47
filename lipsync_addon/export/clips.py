"""Samples the clips: the lines, the loops for the time between them, and whole Actions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..core.face import NEUTRAL, PARTS, Face
from ..core.steps import Steps, tell_progress
from ..core.timeline import Take
from ..playback.face import FaceContext, SpokenLine, play_face
from .character import Character
from .files import Clip
from .lines import Cut
from .sampling import Sampler
from .tracks import NUMBER, WEIGHT, Animated, Motion, constants, departing, differ, eased

LOOP_SECONDS = 12
# By each loop's name, when someone else is taken to speak.
_HEARD = {"idle": (), "listening": ((0.3, 2.2), (2.7, 4.8), (5.3, 6.9), (7.4, 8.8), (9.3, 10.6))}


def line_clips(character: Character, cuts: Sequence[Cut], is_whole_scene: bool) -> Steps[list[Clip]]:
    """What never moves in them becomes a part of the character's rest."""
    motions = yield from _sampled(
        character, cuts, (each for each in character.held if is_whole_scene or each in character.face)
    )
    character.rest |= {each: value for each, value in constants(motions).items() if each.kind != NUMBER}
    fading = character.face
    if is_whole_scene:  # where the head may be a part of the artist's own acting
        fading = character.mouth | {each for each in character.posed if each.kind == WEIGHT}
    mouth = character.mouth or character.face
    return [
        Clip(cut, eased(motion, character.rest, fading, mouth, character.fps))
        for cut, motion in zip(cuts, motions, strict=True)
    ]


def loop_clips(character: Character, face: Face | None) -> Steps[list[Clip]]:
    """They begin and end at rest, as a face does before and after any speech."""
    if not face or not face.enabled:
        return []
    lacking = {part: 0 for part, rows in PARTS.items() if not character.face_rig.has(rows)}
    calm = replace(face, emotion=NEUTRAL, look_at="", **lacking)  # type: ignore[arg-type]
    times, clips = np.arange(round(LOOP_SECONDS * character.fps) + 1) / character.fps, []
    for name, heard in _HEARD.items():
        lines, seed = [SpokenLine(Take(cues=()))], f"{character.name} {name}"
        rows = play_face(FaceContext(0, len(times) - 1, character.fps, calm, lines, heard, listener=seed)).channels
        tracks = (yield from character.play(character.face_rig.channels(rows), len(times))) if rows else {}
        if moving := {
            each: tracks[each] for each in character.held if each in tracks and differ(tracks[each], tracks[each][0])
        }:
            motion = eased(Motion(times, moving), character.rest, moving, (), character.fps)
            clips.append(Clip(Cut(name, times, times), motion, is_loop=True))
    return clips


def whole_clips(character: Character, cuts: Sequence[Cut]) -> Steps[list[Clip]]:
    """With every bone, and with their ends as they are."""
    motions = yield from _sampled(character, cuts, character.every)
    bones = (
        {each: values for each, values in tracks.items() if each.name and each.kind != WEIGHT} for _, tracks in motions
    )
    return [
        Clip(cut, Motion(times, still | departing(tracks, character.rest)))
        for cut, (times, tracks), still in zip(cuts, motions, bones, strict=True)
    ]


def _sampled(character: Character, cuts: Sequence[Cut], wanted: Iterable[Animated]) -> Steps[list[Motion]]:
    sampler, motions = Sampler(wanted, character.objects), []
    total, done = sum(len(cut.frames) for cut in cuts), 0

    def tell(place: int) -> None:
        tell_progress((done + place) / total)

    with sampler.in_scene(character.scene):
        for cut in cuts:
            with cut.playing():
                motions.append(Motion(cut.times, (yield from sampler.sample(cut.frames.tolist(), tell))))
            done += len(cut.frames)
    return motions
