"""An export: sample the lines as they play, add the loops, and write them. It changes nothing in the open file."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..blender.process.temporary import temporary_folder
from ..blender.rig import end_preview
from ..blender.scene.reading import Order, Reading, Sources
from ..blender.storage.settings import saved_settings
from ..core.files import writing
from ..core.messages import LipSyncError, Message, listed
from ..core.settings import Settings
from ..core.steps import Steps
from ..pipeline.match_strips import says_the_same
from ..pipeline.plan import Plan
from ..upgrade import migration
from . import MOTION_SUFFIXES, SUFFIXES
from .character import studied
from .clips import line_clips, loop_clips, whole_clips
from .files import Replacing, clip_list, deliver, file_names, refusing_work, unique
from .lines import Cut, line_cuts, scene_cut
from .models import write_model
from .motions import write_motions


@dataclass(frozen=True)
class Options:
    whole_scene: bool = False
    clips_only: bool = False
    all_channels: bool = False  # also those that are still
    one_file: bool = False  # a format that holds one clip gets the only line, or else the whole scene
    replacing: Replacing = refusing_work


def replacing(force: bool) -> Replacing:
    return nullcontext if force else refusing_work


def read(scene: Any, character: Any) -> tuple[Reading, list[Cut]]:
    """The character, and a cut for each of its lines."""
    end_preview()
    migration.migrate()
    reading = Reading(Order(scene, character, Settings()), Sources("all"))
    return reading, line_cuts(reading.plan(), reading.sources.takes, saved_settings(scene, character).face)


def export(scene: Any, character: Any, path: Path, options: Options) -> Steps[list[Message]]:
    """Returns what there is to say, the summary first."""
    reading, cuts = read(scene, character)
    if not cuts:
        raise LipSyncError("'{name}' has no baked lines: click Bake Lip Sync first", name=character.name)
    shot, baked = reading.shot, {cut.name for cut in cuts}
    if options.whole_scene or (options.one_file and len(cuts) > 1 and path.suffix.lower() in MOTION_SUFFIXES):
        step, options = shot.fps / shot.shown_fps, replace(options, whole_scene=True, one_file=True)
        cuts = [scene_cut(scene.name, cuts, (scene.frame_start * step, scene.frame_end * step), step, shot.fps)]
    if stale := _not_as_heard(reading.plan(), options.whole_scene):
        raise LipSyncError("The sound of {names} has changed or moved: click Bake Lip Sync first", names=listed(stale))
    messages = yield from write(reading, cuts, path, options)
    own = (line.as_said_by(shot.parts) for line in shot.lines if not line.muted)
    if waiting := [line.name for line in own if shot.speaker_of(line) == "own" and line.name not in baked]:
        messages.append(Message("Left out, since they are not baked: {names}", names=listed(waiting)))
    return messages


def _not_as_heard(plan: Plan, in_scene_time: bool) -> list[str]:
    """The lines whose clips would not fit their sounds. A locked line is as the artist wants it."""
    return [
        line.name
        for line, old in plan.past.items()
        if line.is_strip and line.can_be_read and not (line.muted or old.locked or old.key in plan.gone)
        if not says_the_same(plan.shot, old, line) or (in_scene_time and plan.has_left_its_keys(line))
    ]


def write(
    reading: Reading, cuts: Sequence[Cut], path: Path, options: Options, others: Sequence[Cut] = ()
) -> Steps[list[Message]]:
    """`others` are animations that a model gets whole, beside the lines."""
    if path.suffix.lower() not in SUFFIXES:
        raise LipSyncError("'{file}' does not end in one of {names}", file=path.name, names=", ".join(SUFFIXES))
    is_model, listing = path.suffix.lower() not in MOTION_SUFFIXES, path.with_suffix(".json")
    is_one_file = is_model or options.one_file
    for file in (listing, path) if is_one_file else (listing,):
        with options.replacing(file):  # before any time goes on the work
            pass
    with temporary_folder() as folder, studied(reading, is_model) as character:
        clips = yield from line_clips(character, cuts, options.whole_scene)
        if is_model or not is_one_file:
            clips += yield from loop_clips(character, cuts[-1].face)
        if is_model and others:
            clips += yield from whole_clips(character, others)
        names = unique(clip.cut.name for clip in clips)
        clips = [clip._replace(cut=replace(clip.cut, name=name)) for clip, name in zip(clips, names, strict=True)]
        files = [path.name] * len(clips) if is_one_file else file_names(path, names)
        with writing(path):
            if is_model:
                notes = yield from write_model(
                    character, clips, folder / path.name, options.clips_only, options.all_channels
                )
            else:
                notes = yield from write_motions(character, clips, [folder / file for file in files])
            (folder / listing.name).write_bytes(clip_list(path, character.name, character.fps, clips, files))
        deliver(folder, path.parent, options.replacing)
    return [Message("Exported {count} clip(s) to {files}", count=len(clips), files=listed(files, 3)), *notes]
