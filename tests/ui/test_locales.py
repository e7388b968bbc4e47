import shutil
from contextlib import ExitStack

from lipsync_addon.ui import translations


def test_the_files_that_macos_leaves_beside_a_locale_are_not_read(tmp_path, monkeypatch):
    shutil.copy(translations.LOCALES / "ja_JP.json", tmp_path)
    (tmp_path / "._ja_JP.json").write_bytes(b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X")
    monkeypatch.setattr(translations, "LOCALES", tmp_path)
    with ExitStack() as undo:
        translations.register(undo)
