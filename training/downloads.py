"""Fetches the public inputs that are not in the corpus folder. Needs Debian 12's apt."""

import subprocess
from pathlib import Path

PACKAGES = [
    "festvox-ru",
    *(f"asterisk-core-sounds-{language}{kind}" for language in ("es", "fr", "it", "ru") for kind in ("", "-g722")),
    *("fillets-ng-data", "fillets-ng-data-cs", "fillets-ng-data-nl"),
    *("tuxpaint-stamps-default", "ktuberling-data", "klettres-data"),
    *("flight-of-the-amazon-queen", "wesnoth-1.16-httt", "wesnoth-1.16-utbs"),
    *(f"{game}-music" for game in ("wesnoth-1.16", "singularity", "hyperrogue", "warzone2100", "asc")),
    "fretsonfire-songs-muldjord",
]


def debian(cache: Path) -> Path:
    """A folder with the packages unpacked in it."""
    folder = cache / "debian"
    if not folder.exists():
        subprocess.run(["apt-get", "download", *PACKAGES], cwd=cache, check=True)
        for package in cache.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, cache / "unpacking"], check=True)
            package.unlink()
        (cache / "unpacking").rename(folder)
    return folder
