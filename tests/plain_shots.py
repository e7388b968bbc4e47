"""A character and its lines as plain values, for tests of the pipeline that need no scene."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from lipsync_addon.core.edits.directions import Directions
from lipsync_addon.core.face import FACE_ROWS
from lipsync_addon.core.settings import Settings
from lipsync_addon.core.steps import finish
from lipsync_addon.core.timeline import Cue, Take
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.keys import keyframes as k
from lipsync_addon.keys.laying import lay
from lipsync_addon.keys.marks import marked
from lipsync_addon.keys.record import Curve, Record
from lipsync_addon.mapping.face.rig import FaceRig
from lipsync_addon.mapping.retarget import Address, Channel, Control, Rig
from lipsync_addon.pipeline.bake import bake
from lipsync_addon.pipeline.line import Casting, Line, Source
from lipsync_addon.pipeline.lip_seal import Expression
from lipsync_addon.pipeline.load_takes import Hearing
from lipsync_addon.pipeline.plan import Plan
from lipsync_addon.pipeline.shot import Shot
from lipsync_addon.pipeline.status import standings

ANN, BOB, CAT = 1, 2, 3
FPS = 25
# From a strip at 0 s, aa is on the frames 15 to 20, and oh on 57 to 65.
TAKE = Take((Cue(0.5, 0.6, "PP"), Cue(0.6, 0.8, "aa"), Cue(2.2, 2.3, "PP"), Cue(2.3, 2.6, "oh")))


def strip(name, at=0.0, speaker=ANN, sound="", heard=(0, 3), **fields):
    """Its sound begins `at` so many seconds. The sound and the id have the strip's name, unless they are given."""
    source = Source(Path(f"{sound or name}.wav"), sound=1, packed_digest=sound or name)
    return Line(name, source, 1, at, at + heard[0], at + heard[1], **{"id": name, "casting": Casting(speaker)} | fields)


def file_line(path, at, line_id, take=TAKE):
    return Line(Path(path).name, Source(Path(path), take), 1, at, id=line_id)


def shot_of(*lines, name="Ann", settings=None, **fields):
    return Shot(name, FPS, FPS, 10_000, settings or Settings(), {ANN}, lines, **fields)


def controls(rows, weight=1.0):
    """One for each row, under its name."""
    return [Control(Address("Head", row, 0), Channel(low=-1, high=1), {row: weight}, 0, "Head") for row in rows]


class Takes:
    """Every sound says `TAKE`."""

    def __init__(self):
        self.revisions, self.versions = {}, {}

    def heard(self, _line):
        return lambda: TAKE

    def shown(self, _line):
        return TAKE

    def cues(self, _line):
        return TAKE.cues

    def knows(self, _line):
        return True

    def directions(self, _line):
        return Directions()

    def revision(self, line):
        return self.revisions.get(line.name, "")


def _for_each(degrees, targets, frames):
    return sum(np.where(targets == target, degrees(target, frames), 0) for target in set(targets.tolist()))


class Ann:
    """A `Character`, with the one record that her bakes are kept in."""

    def __init__(self):
        self.takes, self.record, self.kept, self.known = Takes(), Record(owner="Head"), [], set()
        self.setup, self.weight, self.lacking, self.keyed = "", 1.0, set(), set()
        # By target, the degrees to her left on any frames.
        self.estimated = self.evaluated = lambda target, frames: np.full(len(frames), {BOB: 15.0, CAT: -15.0}[target])

    def rig(self, _columns):
        shapes = [shape for shape in SHAPES if shape not in self.lacking]
        return Rig("", (), (), controls(shapes, self.weight), frozenset(shapes), {}, False)

    def face_rig(self):
        return FaceRig(controls(FACE_ROWS))

    def on_constraints(self, rig):
        return rig

    def mapping_digest(self):
        return self.setup

    def has(self, address):
        return address.path not in self.lacking

    def own_curves(self, _taken_apart):
        return self

    def keys(self, address):
        return k.single(0, 0, k.BEZIER) if address.path in self.keyed else k.NONE

    def expression(self, _rig, own):
        return Expression(own)

    def shut_lids(self, _rig, _own):
        return 0.0

    def estimated_bearing(self, targets, frames):
        return np.outer([1, 0], _for_each(self.estimated, targets, frames))

    def evaluated_bearing(self, targets, frames, later=()):
        return np.outer([1, 0], _for_each(self.evaluated, targets, frames))

    def plan(self, *lines, afresh=(), redo=False, **fields):
        fields = {"records": [self.record], "kept": self.kept, "known": self.known} | fields
        return Plan(shot_of(*lines, **fields), self, self.takes, afresh, redo)

    def redone(self, *lines, **fields):
        return ["".join(line.name for line in group) for group in self.plan(*lines, **fields).redone]

    def statuses(self, *lines, **fields):
        return {name: each.status.name for name, each in standings(self.plan(*lines, **fields)).items()}

    def bake(self, *lines, **fields):
        """Keeps the result as Blender would, and returns the report."""
        (change,), report = finish(bake([self.plan(*lines, **fields)], Hearing(self.takes, None), lambda _: None))
        record = change.records[0].without(change.dropped)
        record = record.adding(change.spoken, lambda _, channel: Curve(channel, 0.0, k.NONE))
        record, hidden = lay(record, lambda _, keys: (keys, partial(k.evaluate, keys), False))
        curves = {}
        for name, curve in record.curves.items():
            if len(curve.written):
                curves[name] = replace(curve, now=marked(curve.written, curve.mark, np.arange(len(curve.written))))
        self.record, self.kept = replace(record, curves=curves, polish=()), [*change.kept, *hidden]
        spoken = {each.line.key for each in change.spoken}
        self.known = ({*self.known, *change.claimed} - change.dropped) | spoken
        return report

    def shown(self, row, frames):
        curve, frames = self.record.curves.get((row, 0)), np.array(frames, float)
        return k.evaluate(curve.now, frames) if curve else np.zeros(len(frames))

    def says_aa(self):
        """The seconds in which she says aa."""
        return sorted({int(frame) // FPS for frame in np.flatnonzero(self.shown("aa", range(60 * FPS)) > 0.5)})

    def set_key(self, row, frame, value):
        """As in Blender, a key that is there already gets the value, and keeps its mark."""

        def keyed(keys):
            keys, there = keys.copy(), keys[:, k.FRAME] == frame
            keys[there, k.VALUES] += value - keys[there, k.VALUE, None]
            return k.merge(keys, k.single(frame, value, k.BEZIER))

        self._edit(lambda name, keys: keyed(keys) if name == row else keys)

    def move_keys(self, frames, scale=1.0):
        self._edit(lambda _, keys: k.retimed(keys, scale, frames))

    def delete_keys(self, after):
        self._edit(lambda _, keys: keys[keys[:, k.FRAME] <= after])

    def lock(self, name):
        lines = tuple(replace(line, locked=True) if line.name == name else line for line in self.record.lines)
        self.record = replace(self.record, lines=lines)

    def _edit(self, change):
        curves = {name: replace(curve, now=change(name[0], curve.now)) for name, curve in self.record.curves.items()}
        self.record = replace(self.record, curves=curves)


def baked(*lines, **fields):
    ann = Ann()
    ann.bake(*lines, **fields)
    return ann
