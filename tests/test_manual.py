"""The manual, held to the product: its bold names are on the screen, its examples run, and its links resolve."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import bpy
import pytest
from rig_scenes import new_file

from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.cli import main
from lipsync_addon.mapping.preset_json import parse_preset

ROOT = Path(__file__).resolve().parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "sample_assets/README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]
WORDING = runpy.run_path(str(ROOT / "tests/ui/test_wording.py"))
COMMAND = re.compile(r"(?:blender -b (\S+) (?:--command lipsync|--python \S+ --)|lipsync) (.*)")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return " ".join(re.sub(r"(?s)```.*?```|`[^`]*`", "", text_of(page)).split())


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", text_of(page))


def commands(page):
    return [line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines()]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", text_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_bold_names_are_on_the_screen(scene):
    english = {text.removesuffix(" (ms)") for text in WORDING["shown_texts"]()} | {"+"}
    japanese = {WORDING["JAPANESE"].get(text, text) for text in english}
    for page in PAGES:
        assert set(re.findall(r"\*\*(.+?)\*\*", prose(page))) <= (japanese if ".ja" in page.suffixes else english), page


@every_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        assert (target := page.parent / name if name else page).exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_page_and_picture_is_linked_and_the_code_names_only_pages_that_exist():
    linked = {(page.parent / link).resolve() for page in PAGES for link in re.findall(r"\]\(([^)#]+)", prose(page))}
    assert set(ROOT.glob("docs/**/*.*")) - linked == set()
    sources = (text_of(path) for folder in ("lipsync_addon", "training") for path in (ROOT / folder).rglob("*.py"))
    assert {ROOT / name for text in sources for name in re.findall(r"docs/[\w/-]+\.md", text)} <= set(PAGES)


@pytest.fixture
def show(scene, tmp_path):
    """The files that the examples name."""
    folder = tmp_path
    (folder / "voice").mkdir()
    for name in ("line.wav", "voice/001.wav", "voice/002.wav"):
        shutil.copy(sample.SPEECH, folder / name)
    shutil.copy(sample.SPEECH.with_suffix(".transcript"), folder / "line.txt")
    (folder / "jobs.csv").write_text(blocks(ROOT / "docs/batch.md", "csv")[0])
    new_file()
    bpy.ops.mesh.primitive_monkey_add()
    bpy.context.active_object.name = "Head"
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "head.blend"), copy=True)
    new_file()
    ann, scene = sample.add_character(bpy.context.scene), bpy.context.scene
    ann.name = "Ann"
    scene.sequence_editor_create().strips.new_sound("line 12", str(folder / "line.wav"), 1, 1).lipsync_speaker = ann
    api.bake_dialogue()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"), copy=True)
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(map(COMMAND.match, commands(page)))], ids=lambda page: page.name
)
def test_commands_run(page, show, monkeypatch):
    monkeypatch.chdir(show)
    for blend, words in (found.groups() for line in commands(page) if (found := COMMAND.match(line))):
        assert main([*shlex.split(words), *(["--blend", blend] if blend else [])]) == 0, words


def test_every_option_that_is_named_exists(capsys):
    for command in ("bake", "convert", "export", "make-face", "batch", "actions"):
        main([command, "--help"])
    known = {*re.findall(r"--[a-z-]+", capsys.readouterr().out), "--command", "--python", "--factory-startup"}
    for page in (*ROOT.glob("docs/reference/*.md"), *ROOT.glob("docs/*.md")):
        assert page.name == "figures.md" or set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text_of(page))) <= known, page


@every_page
def test_scripts_for_contributors_exist_and_have_their_options(page):
    """They need outside recordings, or hours. CI runs the README's."""
    is_ours = re.compile(rf"{COMMAND.pattern}|.*lipsync_addon/__main__").match
    lines = [line for line in (*commands(page), *re.findall(r"`([^`\n]+)`", text_of(page))) if not is_ours(line)]
    for line in (line for line in lines if line.startswith("python") or (page.name == "figures.md" and ".py" in line)):
        names = [
            *re.findall(r"\S+\.py", line),
            *(
                name.replace(".", "/") + (".py" if "benchmarks" in name else "/__main__.py")
                for name in re.findall(r"-m (\S+)", line)
            ),
        ]
        scripts = [
            next(path for path in (ROOT / name, ROOT / "benchmarks" / name, None) if not path or path.exists())
            for name in names
        ]
        assert all(scripts), line
        source = "--help" + "".join(map(text_of, (*scripts, ROOT / "tools/launcher.py")))
        assert all(option in source for option in re.findall(r"--[a-z-]+", line)), line


def test_the_python_and_json_examples_work(show, monkeypatch):
    monkeypatch.chdir(show)
    bpy.ops.wm.open_mainfile(filepath=str(show / "shot.blend"))
    (example,) = blocks(ROOT / "docs/reference/python.md", "python")
    exec(example, {})
    written, (_, documented) = (
        json.loads((show / "ann.json").read_bytes()),
        blocks(ROOT / "docs/reference/formats.md", "json"),
    )
    assert written["clips"][0].keys() == json.loads(documented)["clips"][0].keys()
    assert parse_preset(blocks(ROOT / "docs/reference/presets.md", "json")[0], "the manual").name == "Kaori"
