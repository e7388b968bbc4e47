"""Fetches the public inputs that are not in the corpus folder. Needs Debian 12's apt, with contrib."""

import subprocess
import zipfile
from pathlib import Path

# Debian 12 is released, so its versions of these stay as they are.
PACKAGES = [
    "festvox-ru",
    *(f"asterisk-core-sounds-{language}{kind}" for language in ("it", "ru") for kind in ("", "-g722")),
    *("tuxpaint-stamps-default", "ktuberling-data", "klettres-data"),
    *("wesnoth-1.16-httt", "wesnoth-1.16-utbs", "hts-voice-nitech-jp-atr503-m001", "libkkc-data"),
    *("wesnoth-1.16-data", "nexuiz-data", "openarena-data", "openarena-081-players", "openarena-088-data"),
    *("wesnoth-1.16-music", "warzone2100-music", "asc-music", "planetblupi-music-ogg"),
    *("fretsonfire-songs-sectoid", "xmoto-data", "torus-trooper-data", "gunroar-data", "tumiki-fighters-data"),
    *("colobot-common-sounds", "extremetuxracer-data", "neverball-common", "warmux-data"),
    "fluid-soundfont-gm",
]
_REVISIONS = {"tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af", "small": "973afd24965f72e36ca33b3055d56a652f456b4d"}


def debian(cache: Path) -> Path:
    """A folder with the packages unpacked in it, and the voices and music of their games' archives."""
    folder, unpacking = cache / "debian", cache / "unpacking"
    if not folder.exists():
        subprocess.run(["apt-get", "download", *PACKAGES], cwd=cache, check=True)
        for package in cache.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, unpacking], check=True)
            package.unlink()
        for path in sorted(unpacking.rglob("*.pk3")):
            with zipfile.ZipFile(path) as archive:
                archive.extractall(path.parent, [n for n in archive.namelist() if n.startswith(("sound/pl", "music"))])
        unpacking.rename(folder)
    return folder


def whisper(size: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(f"openai/whisper-{size}", "model.safetensors", revision=_REVISIONS[size]))
