"""Finds drawn mouths where their names leave no doubt."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from bpy.types import Object

from ....core.visemes import VISEMES
from ....mapping.mouth_sets import MOUTH, detect_sets, in_order, visemes_of
from ....mapping.preset import LAYER, OBJECT, SEQUENCE, SHEET, UV_WARP, Preset, Target, gathered
from ..drawings.sources import drawings_of, texture_sources, with_likely_grid
from ..drawings.textures import chooser_of, images_of
from .inventory import drawing_holders, drawing_layers

# The orders that go with a standard's name.
_STANDARDS = {"rhubarb": tuple("ABCDEFGHX"), "oculus": VISEMES, "ovr": VISEMES}


def found_sets(objects: Sequence[Object], families: Sequence[Preset]) -> Preset | None:
    """Grease Pencil layers, or else objects, that are several sets of mouths."""
    by_name = {obj.name: obj for obj in objects}
    holders = drawing_holders(objects)
    for kind in (LAYER, OBJECT):
        found: list[Preset] = []
        for holder in (holder for holder in holders if holder.kind == kind):
            places: Any = drawing_layers(by_name[holder.object]) if kind == LAYER else objects
            parents = {each.name: each.parent_group if kind == LAYER else each.parent for each in places}
            groups = {name: parent.name for name, parent in parents.items() if parent}
            found += filter(None, [detect_sets(holder, groups, families)])
        if found:
            return gathered(found[0].name, [pair for mapping in found for pair in mapping.targets()])
    return None


def found_texture(objects: Sequence[Object], families: Sequence[Preset]) -> Preset | None:
    """A sheet or a sequence whose image is named after its drawings, and has just so many."""
    for source, obj, images in _textures(objects):
        for names in (names for image in images for names in _orders(image, families)):
            drawings = drawings_of(with_likely_grid(source, obj), obj)
            columns, rows = drawings[0].grid
            # A sheet may leave the end of its last row empty.
            if 0 <= len(drawings) - len(names) < (columns if rows > 1 else 1):
                return gathered(
                    "Image Sequence" if source.kind == SEQUENCE else "Sprite Sheet",
                    in_order(drawings, names, (), families),
                )
    return None


def likely_texture(objects: Sequence[Object]) -> str | None:
    """The name of a material or modifier that seems to hold drawn mouths, in an order that only the artist knows."""
    for source, obj, images in _textures(objects):
        names = [source.node, *(image.name for image in images)]
        # A modelled head has a material for its mouth too, and an image that fills it.
        names += [source.name, obj.name] if source.kind != SHEET else []
        if any(map(MOUTH.search, names)) and (source.kind == SEQUENCE or with_likely_grid(source, obj).grid != (1, 1)):
            return source.name
    return None


def _textures(objects: Sequence[Object]) -> Iterator[tuple[Target, Object, list[Any]]]:
    by_name = {obj.name: obj for obj in objects}
    for kind in (SEQUENCE, UV_WARP, SHEET):
        for source in texture_sources(objects, kind):
            obj = by_name[source.object]
            yield source, obj, [node.image for node in images_of(chooser_of(source, obj), obj)]


def _orders(image: Any, families: Sequence[Preset]) -> Iterator[Sequence[str]]:
    """From `mouth_XABCDEF.png`, `rest-AI-E-O-U-MBP.png` or `mouths_rhubarb.png`."""
    for name in (image.name, PurePath(image.filepath.replace("\\", "/")).name):
        words = re.findall(r"[^\W\d_]+", re.sub(r"\.\w{3,4}(\.\d{3})?$", "", name))
        yield from (_STANDARDS[word.casefold()] for word in words if word.casefold() in _STANDARDS)
        for names in (*(list(word) for word in words if word.isupper() and len(word) >= 5), words):
            known = {drawing for _, drawing in visemes_of(names, families)} if len(names) >= 5 else set()
            places = [place for place, each in enumerate(names) if each in known or (known and each == "H")]
            if len(places) >= 5 and places == list(range(places[0], places[-1] + 1)):
                yield names[places[0] : places[-1] + 1]
