"""Turns the Sequencer's sound strips into lines on a scene's timeline."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import bpy

from ...core.messages import LipSyncError, Message
from ...core.warps import Warp
from ...pipeline.line import Casting, Line, Source
from ...pipeline.shot import digest_of
from ..compat import sequencer_scene, strip_frames
from ..rig.character import hierarchy_read_once, parts
from .sources import absolute, fps_of, packed_digest
from .speakers import cast, channel_speakers, scene_of, transcript_in, voice_speakers_in
from .strip_settings import Sampling, StripSettings

# What `measure_strips` has found in this run: each sound's audio track, and each retiming's warp.
found_tracks: dict[int, int] = {}
found_warps: dict[str, Warp] = {}


def strip_lines(scene: bpy.types.Scene, sampling: Sampling = "none") -> list[Line]:
    """Every sound strip that plays along with the scene, in order of time, muted ones included."""
    lines = list(own_lines(scene, sampling))
    if edit := sound_track_of(scene):
        heard = own_lines(edit, sampling)
        lines += _seen_through(heard, shots, edit, scene) if (shots := _shots_of(scene, edit)) else heard
    return sorted(lines, key=lambda line: line.start)


def speakers(scene: bpy.types.Scene) -> list[tuple[bpy.types.Scene, bpy.types.Object]]:
    """Each character that has some of the scene's lines or had some, and its own scene."""
    objects = {obj.session_uid: obj for obj in bpy.data.objects}
    speaking = (objects[speaker] for line in strip_lines(scene) for speaker in line.casting.speakers)
    characters = list(dict.fromkeys([*speaking, *cast(scene)]))
    with hierarchy_read_once():
        inner = {part for character in characters for part in parts(character)[1:]}
    placed = ((scene_of(character, scene), character) for character in characters if character not in inner)
    return [(own, character) for own, character in placed if own]


def sound_track_of(scene: bpy.types.Scene) -> bpy.types.Scene | None:
    """The other scene whose strips play along with this one, if the Sequencer shows such a scene."""
    edit = sequencer_scene()
    if not edit or edit == scene:
        return None
    # A scene with objects beside one with sounds of its own is another shot, not this one's sound track.
    return edit if _shots_of(scene, edit) or not edit.objects or not any(own_lines(scene)) else None


def lines_named(scene: bpy.types.Scene, name: str) -> list[Line]:
    """What is heard of one sound strip, or of all those in a meta strip."""
    lines = strip_lines(scene)
    named = [line for line in lines if name == line.name or name in line.metas]
    if not named:
        names = ", ".join(list(dict.fromkeys(line.name for line in lines))[:20])
        if names:
            raise LipSyncError("No sound strip '{name}': the scene has {names}", name=name, names=names)
        raise LipSyncError("No sound strip '{name}': the scene has none", name=name)
    if all(line.muted for line in named):
        raise LipSyncError("The strip '{name}' is muted or trimmed away, so it is not heard", name=name)
    return [line for line in named if not line.muted]


def _all_strips(scene: Any) -> list[Any]:
    return list(scene.sequence_editor.strips_all) if scene.sequence_editor else []


def _shots_of(scene: bpy.types.Scene, edit: bpy.types.Scene) -> list[Any]:
    return [strip for strip in _all_strips(edit) if strip.type == "SCENE" and strip.scene == scene]


def own_lines(scene: Any, sampling: Sampling = "none") -> Iterator[Line]:
    editor, fps, speakers = scene.sequence_editor, fps_of(scene), channel_speakers(scene)
    settings = StripSettings(scene, sampling)
    for strip in editor.strips if editor else ():
        for line in _lines_in(strip, editor, scene, fps, settings):
            yield _with_speaker(line, speakers.get(strip.channel))


def _lines_in(
    strip: Any, parent: Any, scene: bpy.types.Scene, fps: float, settings: StripSettings, metas: Sequence[Any] = ()
) -> Iterator[Line]:
    if strip.type not in ("SOUND", "META"):
        return
    frames = strip_frames(strip)
    start, end = frames.left / fps, frames.right / fps
    muted = settings.is_muted(strip) or (
        strip.channel < len(parent.channels) and settings.is_muted(parent.channels[strip.channel])
    )
    if strip.type == "META":
        chain = (*metas, strip)
        for line in (line for inner in strip.strips for line in _lines_in(inner, strip, scene, fps, settings, chain)):
            # What was measured has been through its meta strips already.
            heard = replace(line, muted=line.muted or muted) if line.timing else _cropped(line, start, end, muted)
            heard = settings.directed(heard, strip)
            yield replace(_with_speaker(heard, strip.lipsync_speaker), metas=(*line.metas, strip.name))
    elif sound := strip.sound:
        # Blender skips a whole number of frames, even where a new frame rate has left the soft trim fractional.
        skipped = math.trunc(frames.soft_trim_start) + frames.hard_trim_start
        source = Source(
            absolute(sound.filepath, sound.library),
            sound=sound.session_uid,
            packed_digest=packed_digest(sound),
            was_baked=sound.lipsync_baked,
            track=found_tracks.get(sound.session_uid, sound.lipsync_track),
            **transcript_in(sound.lipsync_transcript),
        )
        line = Line(
            strip.name,
            source,
            scene.session_uid,
            (frames.left - skipped) / fps + strip.sound_offset,
            start,
            end,
            # A linked strip cannot be given an id, but neither can it be renamed here.
            id=strip.lipsync_id or (f"linked {strip.name}" if scene.library else ""),
            casting=Casting(voices=voice_speakers_in(scene, sound)),
            muted=muted,
        )
        line = _with_speaker(line, strip.lipsync_speaker)
        is_retimed = len(strip.retiming_keys) > 1 or any(map(_differs_from_contents, metas))
        measured = _as_measured(line, [*metas, strip], fps) if is_retimed or metas else line
        line = measured if is_retimed or measured.warp else line
        yield settings.directed(line, strip)


def _with_speaker(line: Line, speaker: Any) -> Line:
    """Unless it has one."""
    if line.casting.speaker or not speaker:
        return line
    return replace(line, casting=line.casting._replace(speaker=speaker.session_uid))


def timing_of(chain: Sequence[Any], fps: float) -> str:
    """Stands for what is known of how a strip plays. `chain` runs from its outermost meta strip to itself."""
    strip, base = chain[-1], strip_frames(chain[0]).content_start
    shapes = [
        (left - base, right - base, start - base, *rest) for left, right, start, *rest in map(strip_frames, chain)
    ]
    return digest_of(shapes, [key.timeline_frame - base for key in strip.retiming_keys], strip.sound_offset, fps)


def _as_measured(line: Line, chain: Sequence[Any], fps: float) -> Line:
    """The line of a strip that only `retiming` can place."""
    strip, base, timing = chain[-1], strip_frames(chain[0]).content_start, timing_of(chain, fps)
    stored_timing, stored = json.loads(strip.lipsync_timing or '["", []]')
    warp = found_warps.get(timing, tuple(map(tuple, stored)) if stored_timing == timing else None)
    if not warp:
        return replace(line, timing=timing, warp=warp, muted=line.muted or warp is not None)
    (first, start), (last, end), origin = warp[0], warp[-1], base / fps
    line = replace(line, timing=timing, start=origin + start, end=origin + end)
    if len(warp) == 2 and abs((last - first) - (end - start)) < 0.1 / fps:
        return replace(line, origin=origin + round((start - first) * fps, 1) / fps)
    return replace(line, origin=origin, warp=warp)


def _differs_from_contents(strip: Any) -> bool:
    """A sign that a meta strip was retimed. A hard split or a new frame rate leaves the same sign."""
    inner, own = [strip_frames(inner) for inner in strip.strips], strip_frames(strip)
    held = max((frames.right for frames in inner), default=0) - min((frames.left for frames in inner), default=0)
    return abs(own.content_length + own.hard_trim_start + own.hard_trim_end - held) > 1


def _cropped(line: Line, start: float, end: float, muted: bool = False) -> Line:
    start, end = max(line.start, start), min(line.end, end)
    return replace(line, start=start, end=end, muted=line.muted or muted or start >= end)


def _seen_through(
    lines: Iterator[Line], shots: list[Any], edit: bpy.types.Scene, scene: bpy.types.Scene
) -> Iterator[Line]:
    """The edit's sounds, moved to the frames of `scene` that its scene strips show while they play."""
    fps = fps_of(edit)
    problem = None
    if not math.isclose(fps, fps_of(scene)):
        problem = Message("'{edit}' and '{scene}' have different frame rates", edit=edit.name, scene=scene.name)
    # Cuts between cameras show one stretch of the scene in several strips, and must not cut the speech.
    windows: dict[float, tuple[int, int]] = {}
    for shot in (shot for shot in shots if not shot.mute):
        frames = strip_frames(shot)
        shift = scene.frame_start + frames.hard_trim_start - frames.content_start
        left, right = windows.get(shift, (frames.left, frames.right))
        windows[shift] = min(left, frames.left), max(right, frames.right)
        if len(getattr(shot, "retiming_keys", ())) > 1:
            problem = Message("The scene strip '{name}' is retimed: reset its retiming", name=shot.name)
    for line in lines:
        for shift, (left, right) in windows.items():
            seen = _cropped(line, left / fps, right / fps)
            if seen.start < seen.end:
                origin, start, end = (time + shift / fps for time in (seen.origin, seen.start, seen.end))
                seen = replace(seen, delivery=seen.delivery.shifted(shift / fps))
                yield replace(seen, origin=origin, start=start, end=end, problem=seen.problem or problem)
