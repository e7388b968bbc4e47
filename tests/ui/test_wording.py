"""Every control has a tooltip, and everything that the window can show has its Japanese."""

import ast
import json
from pathlib import Path
from string import Formatter

import bpy
import pytest
from shots import person

import lipsync_addon
from lipsync_addon import ui
from lipsync_addon.blender.scene import speakers
from lipsync_addon.blender.storage import settings
from lipsync_addon.core.visemes import EXAMPLES
from lipsync_addon.mapping.board.controls import SLIDERS
from lipsync_addon.mapping.library import shipped_presets
from lipsync_addon.pipeline.status import Status
from lipsync_addon.ui.cues.panel import NUDGES
from lipsync_addon.ui.mapping.properties import ROW_EXAMPLES
from lipsync_addon.ui.translations import LOCALES

PACKAGE = Path(lipsync_addon.__file__).parent
JAPANESE = json.loads((LOCALES / "ja_JP.json").read_bytes())
TAKE_TEXT = ("Message", "LipSyncError", "pgettext_iface", "pgettext_tip")
# Stored, but never drawn.
UNSEEN = ("character", "motion", "own_motions")


def written_texts():
    for path in PACKAGE.rglob("*.py"):
        if not {"cli", "batch", "api.py"} & set(path.relative_to(PACKAGE).parts):
            for call in (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)):
                given = call.args[:1] if getattr(call.func, "id", "") in TAKE_TEXT else []
                if "ui" in path.relative_to(PACKAGE).parts:
                    given += [word.value for word in call.keywords if word.arg in ("text", "message", "confirm_text")]
                given += [side for node in given if isinstance(node, ast.IfExp) for side in (node.body, node.orelse)]
                yield from (node.value for node in given if isinstance(node, ast.Constant))


def controls():
    """Each operator and property."""
    for kind in (*ui.CLASSES, *settings.CLASSES, speakers.ChannelSpeaker, speakers.VoiceSpeaker):
        if issubclass(kind, bpy.types.Operator):
            struct = getattr(bpy.ops.lipsync, kind.bl_idname.partition(".")[2]).get_rna_type()
            yield struct
        elif issubclass(kind, bpy.types.PropertyGroup):
            struct = kind.bl_rna
        else:
            continue
        own = {name for base in kind.__mro__ for name in getattr(base, "__annotations__", ())}
        shown = (prop for prop in struct.properties if prop.identifier in own and not prop.is_hidden)
        yield from (prop for prop in shown if prop.name not in UNSEEN)
    for name in (
        "speaker",
        "strength",
        "style",
        "channel",
        "emotion",
        "emotion_amount",
        "second_emotion",
        "second_amount",
    ):
        yield bpy.types.Strip.bl_rna.properties[f"lipsync_{name}"]
    yield bpy.types.PoseBone.bl_rna.properties["lipsync_slider_0"]
    yield bpy.types.Sound.bl_rna.properties["lipsync_transcript"]
    yield bpy.types.Text.bl_rna.properties["lipsync_language"]


def shown_texts():
    texts = {*written_texts(), *(status.value for status in Status), *(label for label, _, _ in NUDGES), "Custom"}
    texts |= {getattr(kind, name, "") for kind in ui.CLASSES for name in ("bl_label", "bl_description")}
    texts |= {slider.name for slider in SLIDERS}
    for control in controls():
        items = getattr(control, "enum_items", ())
        texts |= {
            control.name,
            control.description,
            *(text for item in items for text in (item.name, item.description)),
        }
    # Visemes and their example sounds are the same in any language.
    return {text for text in texts - {*ROW_EXAMPLES, *ROW_EXAMPLES.values()} if any(map(str.isalpha, text))}


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@pytest.mark.every_version
def test_every_control_has_a_tooltip(scene):
    assert len(list(controls())) > 60
    assert [control.identifier for control in controls() if not control.description] == []


def test_japanese_has_every_text_and_no_other(scene):
    optional = {*EXAMPLES.values(), *(preset.name for preset in shipped_presets())}
    assert sorted(shown_texts() - set(JAPANESE)) == []
    assert sorted(set(JAPANESE) - shown_texts() - optional) == []


def test_a_translation_keeps_its_fields():
    assert [english for english, japanese in JAPANESE.items() if fields(english) != fields(japanese)] == []


@pytest.mark.program
def test_blender_shows_labels_and_errors_in_japanese(scene, monkeypatch):
    view = bpy.context.preferences.view
    monkeypatch.setattr(view, "language", "ja_JP")
    monkeypatch.setattr(view, "use_translate_new_dataname", False)
    assert bpy.app.translations.pgettext_iface("Bake Lip Sync", "Operator") == "リップシンクをベイク"
    assert bpy.app.translations.pgettext_iface("Face", bpy.types.LIPSYNC_PT_face.bl_translation_context) == "顔"
    scene.lipsync.character, scene.lipsync.filepath = person(), "missing.csv"
    with pytest.raises(RuntimeError, match="ファイルが見つかりません"):
        bpy.ops.lipsync.bake()
