"""Where the .blend keeps its takes: in one hidden Text, which outlasts any scene and any Purge.

Every scene and every baked Action points at it, so it comes along when a scene or a character is appended or linked.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ...core.edits.directions import Directions

NAME = ".Lip Sync takes"


class StoredTake(bpy.types.PropertyGroup):
    """Its `name` is the source's digest."""

    version: IntProperty()
    file: StringProperty()
    voice: StringProperty()
    reading: StringProperty()  # see `Source.reading`
    heard: StringProperty()  # the take, packed
    heard_digest: StringProperty()
    analysis: StringProperty()  # tells one press of Analyse from another
    # The rest is the same in every entry of a file. These are the two parts of its packed directions:
    edits: StringProperty()
    directions: StringProperty()
    carried: BoolProperty()  # they have been carried over to another take, or need not be
    first: StringProperty()  # see `Version`
    delay: FloatProperty()
    use: StringProperty()  # see `Use`


CLASSES = (StoredTake,)
PROPERTIES = (
    (bpy.types.Text, "lipsync_takes", CollectionProperty(type=StoredTake)),
    (bpy.types.Scene, "lipsync_store", PointerProperty(type=bpy.types.Text, options={"HIDDEN"})),
    (bpy.types.Action, "lipsync_store", PointerProperty(type=bpy.types.Text, options={"HIDDEN"})),
    # A linked scene may still have takes of its own, and they cannot be moved.
    (bpy.types.Scene, "lipsync_takes", CollectionProperty(type=StoredTake)),
    (bpy.types.Sound, "lipsync_baked", BoolProperty(options={"HIDDEN"})),
)


def entries() -> Iterator[Any]:
    """The file's own come before those that are linked."""
    data: Any = bpy.data
    holders = sorted([*data.texts, *data.scenes], key=lambda holder: bool(holder.library))
    return (entry for holder in holders for entry in holder.lipsync_takes)


def own_entries() -> Any:
    """The collection to add to, which is made if need be."""
    store: Any = next(iter(_stores()), None) or bpy.data.texts.new(NAME)
    _share(store)
    return store.lipsync_takes


def take_in(holders: Iterable[Any]) -> None:
    """Moves their entries to the store. Where a file has been directed in both, the store's directions come on top."""
    for holder in holders:
        own = own_entries()
        known = {(entry.name, entry.voice, entry.reading) for entry in own}
        for entry in holder.lipsync_takes:
            if (entry.name, entry.voice, entry.reading) not in known:
                copy = own.add()
                for name, value in entry.items():
                    copy[name] = value
        files: dict[tuple[str, str], list[Any]] = {}
        for entry in (*own, *holder.lipsync_takes):
            files.setdefault((entry.name, entry.voice), []).append(entry)
        for first, *others in files.values():
            for other in (
                other for other in others if (other.edits, other.directions) != (first.edits, first.directions)
            ):
                upper, lower = (Directions.unpacked(each.edits, each.directions) for each in (first, other))
                first.edits, first.directions = upper.upon(lower).packed()
            for other in others:
                other.edits, other.directions = first.edits, first.directions
        holder.lipsync_takes.clear()


@bpy.app.handlers.persistent
def keep_one(*_arguments: object) -> None:
    """An appended scene brings a store, which would go when that scene goes. A new scene has none."""
    if stores := _stores():
        take_in(stores[1:])
        for other in stores[1:]:
            bpy.data.texts.remove(other)
        _share(stores[0])


HANDLERS = ((bpy.app.handlers.blend_import_post, keep_one), (bpy.app.handlers.save_pre, keep_one))


def _stores() -> list[Any]:
    """The file's own is the oldest."""
    texts: Any = bpy.data.texts
    found = (text for text in texts if not text.library and (text.lipsync_takes or text.name == NAME))
    return sorted(found, key=lambda text: text.session_uid)


def _share(store: Any) -> None:
    holders: Any = [*bpy.data.scenes, *(action for action in bpy.data.actions if action.get("lipsync"))]
    store.use_fake_user = True
    for holder in (holder for holder in holders if not holder.library and holder.lipsync_store != store):
        holder.lipsync_store = store
