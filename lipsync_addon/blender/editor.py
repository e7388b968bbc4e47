"""Edits one recording, for the mouse, the panel and scripts alike. After each edit its baked lines follow."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..core.edits import cues as cue_edits
from ..core.edits import gestures as gesture_edits
from ..core.edits import words as word_edits
from ..core.edits.directions import Directions
from ..core.edits.vocalisations import in_step_with_its_sound, marked
from ..core.edits.words import Span
from ..core.face import GESTURES
from ..core.messages import LipSyncError, Message
from ..core.settings import Settings
from ..core.steps import Steps, finish
from ..core.timeline import SAME_TIME, Cue, Gesture, Take, Turn, Vocalisation, Word
from ..core.visemes import SHAPES
from ..core.voices import check_count, find_voice, given, voices_of
from ..pipeline.line import Line
from ..pipeline.load_takes import check_sources
from ..speech.retyping import named_kind
from . import new_takes
from .audio.analysis import hearing_of, retyped, turns_in
from .bake import MOST_FOLLOWED_CUES, NOT_FOLLOWED, bake, follow, plans_of
from .rig import character_of
from .scene.lookup import find_character
from .scene.reading import Order, baked_lines
from .scene.sources import by_uid, fps_of, home_of, sound_of
from .scene.speakers import CHARACTER_TYPES, scene_of, voice_entry
from .scene.strips import speakers
from .storage.settings import saved_settings
from .storage.takes import Takes

Item = Word | Cue | Turn | Vocalisation | Gesture
Items = Item | Sequence[Item]


@dataclass(frozen=True)
class Editor:
    """Times are the recording's own seconds. Several items stand for all from the first to the last.

    Each edit returns what there is to say. On a LipSyncError nothing has changed.
    """

    line: Line
    panel: Scene  # whose settings the mouth follows with, unless there are `settings`
    character: Object | None = None  # whose mouth follows a file. For a strip, all who say it do
    settings: Settings | None = None

    @property
    def take(self) -> Take:
        """The recording as it is edited, with all its voices."""
        if take := Takes().shown(self.line):
            return take
        raise LipSyncError("Bake or analyse this line to see its cues")

    @property
    def take_with_gestures(self) -> Take:
        """With the blinks, glances and nods that were baked, as well as those that are directed."""
        line = self.line
        characters = [by_uid(bpy.data.objects, uid) for uid in line.casting.speakers] or [self.character]
        baked = (old for character in characters if character for old in baked_lines(character))
        own = (old for old in baked if old.digest == line.source.digest and (old.id == line.id or not line.is_strip))
        return gesture_edits.with_baked(self.take, (each for old in own for each in old.gestures))

    @property
    def gestures(self) -> list[Gesture]:
        take = self.take_with_gestures
        return sorted(each for kind in GESTURES for each in getattr(take, kind))

    @property
    def voices(self) -> tuple[str, ...]:
        return Takes().directions(self.line).voices_of(self.take)

    def analyse(self) -> None:
        """Does nothing if that has been done."""
        finish(self.analysing())

    def analysing(self) -> Steps[None]:
        """`analyse`, as steps that a window can run behind itself."""
        line, takes = self.line.read_with(voice="") if self.line.source.is_sound else self.line, Takes()
        yield from check_sources([line])
        if takes.cues(line) is None:
            hearing = hearing_of(takes)
            yield from hearing.hear([line], self._fps)
            if not hearing.fresh:
                raise LipSyncError("{file} holds curves, not cues", file=line.label)
            takes.store(hearing.fresh)

    def move(self, items: Items, seconds: float) -> list[Message]:
        return self.move_edges(items, seconds, seconds)

    def move_edges(self, items: Items, start_by: float = 0, end_by: float = 0) -> list[Message]:
        """Moves the start of the first item and the end of the last, which scales them."""
        take = self.take_with_gestures if isinstance(_listed(items)[0], Gesture) else self.take
        return self.change(moved(take, _listed(items), start_by, end_by)[0])

    def scale(self, items: Items, factor: float) -> list[Message]:
        """About their middle."""
        start, end = Span.of(_listed(items))
        return self.move_edges(items, (1 - factor) * (end - start) / 2, (factor - 1) * (end - start) / 2)

    def delete(self, items: Items) -> list[Message]:
        if isinstance((listed := _listed(items))[0], Gesture):
            return self.change(gesture_edits.exchanged(self.take_with_gestures, listed, []))
        return self.change(word_edits.deleted(self.take, Span.of(_listed(items))))

    def set_amount(self, items: Items, amount: float) -> list[Message]:
        return self.change(word_edits.with_amount(self.take, Span.of(_listed(items)), amount))

    def set_viseme(self, cue: Cue, viseme: str) -> list[Message]:
        if viseme not in SHAPES:
            raise LipSyncError("Unknown viseme '{name}': use one of {names}", name=viseme, names=", ".join(SHAPES))
        take = self.take
        cues = word_edits.spliced(take.cues or (), Span.of([cue]), [Cue(cue.start, cue.end, viseme)])
        return self.change(replace(take, cues=cues))

    def retype(self, words: Items, text: str) -> list[Message]:
        self._need_sound()
        span = Span.of(_listed(words))
        if kind := named_kind(text):
            return self.mark(*span, kind)
        return self.change(word_edits.replaced(self.take, span, retyped(self.line, span, text)))

    def mark(self, start: float, end: float, kind: str) -> list[Message]:
        """Puts a laugh, or another sound that is no word, in place of whatever is said from `start` to `end`."""
        notes = self.change(marked(self.take, Vocalisation(start, end, kind)))
        return notes if self._orders() else [Message("Marked. Click Bake Lip Sync to see it")]

    def add_gesture(self, kind: str, time: float, size: float = 1.0) -> list[Message]:
        """One of "blinks", "glances" or "nods", which begins at this time."""
        gesture = Gesture(time, time + GESTURES.get(kind, 0), kind, size)
        return self.change(gesture_edits.exchanged(self.take_with_gestures, [], [gesture]))

    def give(self, items: Items, voice: str | int) -> list[Message]:
        """Makes turns, words or cues another voice's."""
        name = find_voice(self.voices, str(voice), self.line.label)
        return self.change(given(self.take, Span.of(_listed(items)), name))

    def split(self, voices: int | None = None) -> list[Message]:
        """Finds the turns afresh: from the transcript's names or, given the number of voices, from the sound."""
        return finish(self.splitting(voices))

    def cast(self, voice: str | int, character: Object | str | None) -> None:
        """Gives a voice of a strip's sound its character, for the next bake."""
        if not self.line.is_strip:
            raise LipSyncError("Only the voices of a strip have characters: bake a file with its Voice")
        name, speaker = find_voice(self.voices, str(voice), self.line.label), character and find_character(character)[1]
        voice_entry(sound_of(self.line), name).character = speaker

    def unsplit(self) -> None:
        """Forgets the turns that were found or moved, and the voices' characters."""
        takes = Takes()
        if takes.shown(self.line):
            takes.store_directions(self.line, takes.directions(self.line)._replace(voices=(), turns=()))
        if self.line.is_strip:
            sound_of(self.line).lipsync_voices.clear()

    def carry_over(self) -> list[Message]:
        """Moves the polish and edits of the take that this one has replaced here, word by word, and bakes."""
        return finish(self.carrying_over())

    def carrying_over(self) -> Steps[list[Message]]:
        """`carry_over`, as steps that a window can run behind itself."""
        if orders := self._speaking():
            return (yield from bake(orders, carry_to=[self.line])).messages()
        hearing = hearing_of(takes := Takes())
        with ExitStack() as undo:
            yield from new_takes.carry_over([], [self.line], hearing, takes, undo)
            takes.store(hearing.fresh)
            undo.pop_all()
        return hearing.notes

    def change(self, edited: Take) -> list[Message]:
        """Any edit: `edited` is `take` with other cues, words, phones, vocalisations, amounts or turns.

        For other gestures, it is made from `take_with_gestures`.
        """
        shown = self.take
        if any(getattr(edited, kind) != getattr(shown, kind) for kind in GESTURES):
            shown, (start, end) = self.take_with_gestures, self.line.heard
            new = (each for kind in GESTURES for each in {*(getattr(edited, kind) or ())} - {*getattr(shown, kind)})
            if any(each.size and not start - SAME_TIME <= each.start < end for each in new):
                raise LipSyncError("That must begin while the line's sound plays. Elsewhere, key it on the face")
        return self._direct(Takes().directions(self.line).after(shown, edited))

    def splitting(self, voices: int | None) -> Steps[list[Message]]:
        """`split`, as steps that a window can run behind itself."""
        self._need_sound()
        if voices is not None:
            check_count(voices)
        line, takes = self.line.read_with(voice=""), Takes()
        hearing = hearing_of(takes)
        yield from check_sources([line])
        yield from hearing.hear([line], self._fps)
        heard = hearing.heard(line)
        if not heard.cues:
            raise LipSyncError("No speech found in {file}", file=line.label)
        names, turns = voices_of(heard), tuple[Turn, ...]()
        if voices and voices != len(names):
            turns = yield from turns_in(line, replace(heard, curves=None), voices)
            names = tuple(str(number) for number in range(1, voices + 1))
        elif not names:
            raise LipSyncError(
                "No NAME: of the transcript was found in {file}: give the number of voices", file=line.label
            )
        takes.store(hearing.fresh)
        takes.store_directions(line, takes.directions(line)._replace(voices=names if turns else (), turns=turns))
        if line.is_strip and not sound_of(line).library:
            _keep_voices(sound_of(line), names, self.panel)
        found = turns or heard.turns
        count = len({turn.voice for turn in found})
        summary = Message("Found {turns} turn(s) of {voices} voice(s)", turns=len(found), voices=count)
        return [summary, *hearing.notes]

    @property
    def _fps(self) -> float:
        return fps_of(home_of(self.line))

    def _need_sound(self) -> None:
        if not self.line.source.is_sound:
            raise LipSyncError("{file} is not a sound, and this needs one", file=self.line.label)

    def _direct(self, directions: Directions) -> list[Message]:
        takes, digest = Takes(), self.line.source.digest
        before = takes.directions(self.line)
        is_long = len(cue_edits.overlapping(self.take.cues or (), *self.line.heard)) > MOST_FOLLOWED_CUES
        takes.store_directions(self.line, directions)

        def is_edited(line: Line) -> bool:
            try:
                return line.source.digest == digest and before.within(*line.heard) != directions.within(*line.heard)
            except LipSyncError:  # another strip's file is missing
                return False

        try:
            if not (orders := self._orders()):
                return []
            # Even to read the keys of a long line would hold the window up.
            return [NOT_FOLLOWED] if is_long else finish(follow(orders, is_edited)).notes
        except LipSyncError as error:
            return [Message("The edit is kept, but the mouth could not follow it. {cause}", cause=Message.of(error))]

    def _speaking(self) -> list[Order]:
        """For each character that says the line. A strip that nobody has may yet get voices, from the earlier take."""

        def order(scene: Scene, character: Object) -> Order:
            return Order(scene, character, self.settings or saved_settings(self.panel, character))

        line, found = self.line, speakers(self.panel)
        if self.character and not (line.is_strip and found):
            found = [(scene_of(self.character, self.panel) or self.panel, self.character)]
        elif not line.is_strip:
            return []
        orders = [order(*each) for each in found]
        own = [
            each._replace(lines=[line])
            for each, plan in zip(orders, plans_of(orders), strict=True)
            if each.character == self.character
            or any(other.name == line.name for group in plan.groups for other in group)
        ]
        return own or orders

    def _orders(self) -> list[Order]:
        """For each character that has the recording baked."""
        line, characters = self.line, [self.character]
        if line.is_strip:
            scenes: Any = bpy.data.scenes
            characters = [member.character for scene in scenes for member in scene.lipsync_cast]
        orders = []
        for character in dict.fromkeys(filter(None, characters)):
            scene = scene_of(character, self.panel)
            if scene and any(old.digest == line.source.digest for old in baked_lines(character)):
                settings = self.settings or saved_settings(self.panel, character)
                orders.append(Order(scene, character, settings, None if line.is_strip else [line]))
        return orders


def moved(take: Take, items: Sequence[Any], start_by: float, end_by: float) -> tuple[Take, Span]:
    """The take with these words, cues, vocalisations, gestures or turns moved, and where they came to lie."""
    span = Span.of(items)
    if isinstance(items[0], Gesture):
        return gesture_edits.moved(take, items, start_by, end_by)
    if not isinstance(items[0], Turn):
        edited, now = word_edits.moved(take, span, start_by, end_by, by_words=not isinstance(items[0], Cue))
        if isinstance(items[0], Vocalisation) and len(items) == 1:
            edited = in_step_with_its_sound(edited, take, items[0], now)
        return edited, now
    places = cue_edits.overlapping(take.turns, *span)
    if len(places) != 1:
        raise LipSyncError("Move one turn at a time")
    turns = cue_edits.nudged(take.turns, places[0], start_by, end_by)
    return replace(take, turns=tuple(turns)), Span.of([turns[places[0]]])


def _listed(items: Items) -> Sequence[Any]:
    if found := [items] if isinstance(items, Item) else list(items):
        return found
    raise LipSyncError("Select words or cues")


def _keep_voices(sound: Any, names: Sequence[str], scene: Scene) -> None:
    """Leaves the sound an entry for each of these voices. One with the name of a character starts with that."""
    for index in reversed([index for index, entry in enumerate(sound.lipsync_voices) if entry.name not in names]):
        sound.lipsync_voices.remove(index)
    objects = {obj.name.casefold(): obj for obj in scene.objects if obj.type in CHARACTER_TYPES}
    for entry in (voice_entry(sound, name) for name in names):
        if not entry.character and not entry.name.isdecimal() and entry.name.casefold() in objects:
            entry.character = character_of(objects[entry.name.casefold()])
