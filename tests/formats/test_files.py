import os
import sys
from pathlib import Path

import pytest

from lipsync_addon.core import files
from lipsync_addon.core.files import name_key, read_text, written_whole
from lipsync_addon.core.messages import LipSyncError

JAPANESE = [
    "time,あ\n0,1\n",
    "blend,source,object,output\na.blend,voice.wav,顔のリグ,other.blend\n",
    "blend,source,object,output\na.blend,台詞001.wav,Annのリグ,other.blend\n",
    "time,aa,PP,Vol,tongue_up,まばたき\n" + "0.0000," * 20,
    "[#0000]\nLength=480\nLyric=ま\nNoteNum=60\n" * 9,
    "東京",
    "time,あ,い,う,え,お\n" + "0.0000,0,0,0,0,0\n" * 300,
    "え？",
]
WESTERN = [
    "It’s me.",
    "Don’t go. I’m here, and you’re not.",
    "“That costs £5,” she said — and left…",
    "Voilà, c’était déjà l’été\n",
    "„Grüße“",
    "¿Qué tal, señor?",
    "time,Lächeln\n0,1\n",
    "",
]


def saved(folder, text, encoding):
    (folder / "a").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    return folder / "a"


@pytest.mark.parametrize(
    ("texts", "encoding"),
    [(JAPANESE + WESTERN, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")]
    + [(JAPANESE, "cp932"), (WESTERN, "cp1252")],
)
def test_text_is_read_in_the_usual_encodings(tmp_path, texts, encoding):
    assert [read_text(saved(tmp_path, text, encoding)) for text in texts] == texts


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("[00:01.00]今天的天气很好\n[00:04.00]我们一起去公园吧\n", "gbk"),
        ("今天的天氣很好，我們一起去公園吧", "big5"),
        ("[00:01.00]오늘 날씨가 좋아요\n", "cp949"),
        ("Привет, как твои дела сегодня?", "cp1251"),
        ("Œil pour œil, il a été très déçu à Noël.", "cp1252"),
        *((text, "cp1252") for text in WESTERN),
        ("ありがとう", "cp932"),
    ],
)
def test_a_transcript_is_read_as_typed(tmp_path, text, encoding):
    for each in (encoding, "utf-8", "utf-8-sig", "utf-16"):
        assert read_text(saved(tmp_path, text, each)) == text


def test_unicode_is_never_taken_for_another_encoding(tmp_path):
    texts = [*JAPANESE, *WESTERN, "♪♪ ~~ é ★★ {|}", "x" * 9000 + "é"]
    assert [read_text(saved(tmp_path, text, "utf-8")) for text in texts] == texts


def test_what_is_not_a_text_file_is_named(tmp_path, monkeypatch):
    (tmp_path / "image").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    for name, cause in [("missing", "not found"), (".", "is a folder"), ("image", "not a text file")]:
        with pytest.raises(LipSyncError, match=cause):
            read_text(tmp_path / name)
    monkeypatch.setattr(files, "MAX_MEGABYTES", 0)
    with pytest.raises(LipSyncError, match="larger than"):
        read_text(tmp_path / "image")


def test_a_file_appears_only_when_whole(tmp_path):
    target = tmp_path / "new" / "take.csv"
    with written_whole(target) as partial:
        partial.write_text("new")
        assert partial.suffix == ".csv"
        assert not target.exists()
    assert [path.read_text() for path in target.parent.iterdir()] == ["new"]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def fail():
        with written_whole(tmp_path / "take.csv") as partial:
            partial.write_text("half")
            raise OSError(28, "No space left on device")

    (tmp_path / "take.csv").write_text("old")
    with pytest.raises(LipSyncError, match=r"take\.csv: No space left"):
        fail()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_write_that_fails_on_its_way_to_the_disk_keeps_the_old_file(tmp_path, monkeypatch):
    def over_quota(_descriptor):
        raise OSError(122, "Disk quota exceeded")

    monkeypatch.setattr(os, "fsync", over_quota)
    (tmp_path / "take.csv").write_text("old")
    with pytest.raises(LipSyncError, match="quota"), written_whole(tmp_path / "take.csv") as partial:
        partial.write_text("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_moments_lock_as_by_a_virus_scanner_is_waited_out(tmp_path, monkeypatch):
    replace, locks = Path.replace, [PermissionError(13, "Access is denied")] * 2

    def locked_at_first(source, target):
        if locks:
            raise locks.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked_at_first)
    with written_whole(tmp_path / "take.csv") as partial:
        partial.write_text("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


def test_macos_takes_other_case_and_composition_for_the_same_name(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert (
        name_key(Path("/Shot/が.blend")) == name_key(Path("/shot/か\u3099.BLEND")) != name_key(Path("/shot/か.blend"))
    )
