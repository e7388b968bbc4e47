"""Reads each recorded corpus into clips. `debian` is a folder in which the Debian packages were unpacked."""

import csv
import gzip
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import soundfile

from lipsync_addon.speech.features import FRAME_RATE
from lipsync_addon.speech.phones import NUMBER, from_arpabet
from lipsync_addon.speech.text import read
from training.clips import RATE, Clip, ffmpeg, read_sound, to_int16, trimmed
from training.ipa import pronounce

_RUSSIAN = {"pau": "sil", "aa": "a", "a": "a", "ay": "ah", "ae": "ah", "ee": "e", "ii": "i", "y": "i", "yy": "i"}
_RUSSIAN |= {"oo": "o", "ur": "u", "c": "ts", "h": "x", "hh": "x", "j": "y", "r": "rr", "rr": "rr", "sch": "sh"}
_RUSSIAN |= {"ch": "ch", "sh": "sh", "zh": "zh"}
_SAMPA = {"@": "ah", "6": "a", "S": "sh", "N": "ng", "j": "y", "h": "hh", "H": "hh", ".": "sil", "(": "sil"}
_SAMPA |= dict.fromkeys("Yy92", "ue") | dict.fromkeys("CXx4Rr", "x")
_MUSIC = ["games/wesnoth/*/data/core/music/*.ogg", "games/warzone2100/music/**/*.opus", "games/asc/music/*.mp3"]
_MUSIC += ["planetblupi/music/*.ogg"]
_BANDS = ["games/fretsonfire/data/songs/*/*/song.ogg", "games/xmoto/Textures/Musics/*.ogg"]
_BANDS += ["games/*/sounds/musics/*.ogg", "games/tumiki-fighters/sounds/*.ogg", "games/openarena/baseoa/music/*.ogg"]
_MELODIES = ["games/colobot/music/*.ogg", "games/etr/music/*.ogg", "games/neverball/bgm/*.ogg"]
_MELODIES += ["games/warmux/music/*/*.ogg"]
_TEST_ROWS = slice(80, None)  # of each language in Common Voice
# eSpeak's voice for each language there that it reads well, or whose spelling is much like one that it reads.
_SPELT = "as ca cs cv cy de el eo es et eu fa fi hi hu ia id it ka ky lt lv mt nl or pl pt ro ru sl ta tr tt vi"
_VOICES = {code: code for code in _SPELT.split()} | {"pt": "pt-br", "fr": "fr", "ga-IE": "ga", "pa-IN": "pa"}
_VOICES |= {"sv-SE": "sv", "lg": "sw", "rw": "sw", "hsb": "pl"}
_READ_BY_THE_ADD_ON = {"en": "en", "ja": "ja", "zh-CN": "zh", "zh-TW": "zh"}


def _indexed(corpus: Path, *folders: str) -> Iterator[Clip]:
    for row in _rows(corpus / "index.tsv"):
        if row["path"].startswith(folders):
            yield Clip(row["speaker"], read_sound(corpus / row["path"]), row["text"])


def _rows(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _english_words(clip: Clip) -> list[str]:
    return re.findall(r"[a-z]+(?:'[a-z]+)?", clip.text.lower())


def english(corpus: Path) -> Iterator[Clip]:
    """Timed by PocketSphinx; where it gives up, the network aligns the words."""
    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL")

    def listen(clip: Clip) -> None:
        decoder.start_utt()
        decoder.process_raw(clip.samples.tobytes(), full_utt=True)
        decoder.end_utt()

    for clip in _indexed(corpus, "librispeech", "arctic_bdl"):
        words = _english_words(clip)
        for word in words:
            if not decoder.lookup_word(word):
                said = [phone for (way,) in pronounce(word, "en-us") for phone in way if not phone.endswith("2")]
                decoder.add_word(word, " ".join(said).upper().replace("X", "K"), False)
        try:
            decoder.set_align_text(" ".join(words))
            listen(clip)
            decoder.set_alignment()
            listen(clip)
        except RuntimeError:
            clip.words = [(from_arpabet(decoder.lookup_word(word)),) for word in words]
        else:
            clip.label(
                (phone.start / FRAME_RATE, (phone.start + phone.duration) / FRAME_RATE, phones)
                for phone in decoder.get_alignment().phones()
                if (phones := from_arpabet(phone.name))
            )
        yield clip


def learners(corpus: Path) -> Iterator[Clip]:
    """Every fifth clip: their words are too uncertain to be drawn on often."""
    from pocketsphinx import Decoder

    lookup = Decoder(lm=None, loglevel="FATAL").lookup_word
    for clip in islice(_indexed(corpus, "speechocean762"), 0, None, 5):
        words = [
            tuple(from_arpabet(way) for way in (lookup(word), lookup(f"{word}(2)")) if way)
            for word in _english_words(clip)
        ]
        yield Clip(clip.speaker, trimmed(clip.samples), clip.text, words)


def common_voice(corpus: Path) -> Iterator[Clip]:
    """Without the test rows, and without their speakers."""
    for table in sorted(corpus.glob("common_voice/*/validated.tsv")):
        rows, code = _rows(table), table.parent.name
        tested = {row["client_id"] for row in rows[_TEST_ROWS]}
        for row in rows:
            if row["client_id"] not in tested:
                text, sound = row["sentence"], trimmed(read_sound(table.parent / "clips" / row["path"]))
                words = pronounce(text, _VOICES[code]) if code in _VOICES else []
                if code in _READ_BY_THE_ADD_ON:
                    words = read(text, _READ_BY_THE_ADD_ON[code]).words
                yield Clip(f"common_voice-{code}-{row['client_id'][:12]}", sound, text, words)


def acted(corpus: Path) -> Iterator[Clip]:
    """Emo-DB gives the start of each phone in SAMPA, with its closure and its burst apart."""
    for path in sorted(corpus.glob("emodb/lablaut/*.lablaut")):
        starts = re.findall(r"(?m)^ *([\d.]+) +-1 [_!]?([.(]|[A-Za-z\d@]+?(?=asp|\s))", path.read_text("latin-1"))
        if starts and (sound := corpus / "emodb/wav" / f"{path.stem[:7]}.wav").exists():
            yield Clip(f"emodb-{path.stem[:2]}", read_sound(sound), path.stem).label(
                (float(start), float(end), phones)
                for (start, name), (end, _) in pairwise(starts)
                if set(phones := [_SAMPA.get(letter, letter.lower()) for letter in name]) <= set(NUMBER)
            )


def japanese_words(corpus: Path) -> Iterator[Clip]:
    for clip in _indexed(corpus, "tofugu"):
        if re.fullmatch("[ぁ-ゖァ-ヶー]+", clip.text):
            yield clip


def russian(debian: Path) -> Iterator[Clip]:
    for path in sorted(debian.glob("usr/share/festival/voices/russian/*/lab/*.lab")):
        rows = [["0"], *(line.split() for line in path.read_text().splitlines()[1:])]
        clip = Clip("festvox-ru", read_sound(path.parents[1] / "wav" / f"{path.stem}.wav"), path.stem)
        yield clip.label((float(a[0]), float(b[0]), [_RUSSIAN.get(b[2], b[2][0])]) for a, b in pairwise(rows))


def prompts(debian: Path) -> Iterator[Clip]:
    for code in ("it", "ru"):
        (folder,) = debian.glob(f"usr/share/asterisk/sounds/{code}_*")
        listing = debian / f"usr/share/doc/asterisk-core-sounds-{code}/core-sounds-{code}.txt.gz"
        lines = re.findall(r"(?m)^([\w/-]+): *([^\[<(\n]+)$", gzip.decompress(listing.read_bytes()).decode())
        found = [(text, path.read_bytes()) for name, text in lines if (path := folder / f"{name}.g722").exists()]
        # G.722 has no header and two samples a byte, so one run of ffmpeg decodes them all.
        samples = np.frombuffer(ffmpeg(b"".join(data for _, data in found), "-f g722", "-f s16le"), np.int16)
        parts = np.split(samples, np.cumsum([2 * len(data) for _, data in found])[:-1])
        for (text, _), part in zip(found, parts, strict=True):
            if len(part) < 25 * RATE:
                yield Clip(folder.name, part, text, pronounce(text, code))


def stamps(debian: Path) -> Iterator[Clip]:
    for language in ("be", "bg", "ca", "da", "el", "es", "fr", "lt", "ro", "ru"):
        for path in sorted(debian.glob(f"usr/share/tuxpaint/stamps/**/*_desc_{language}.ogg"))[::2]:
            names = path.with_name(path.name.split("_desc_")[0] + ".txt")
            if names.exists() and (found := re.search(rf"(?m)^{language}\.utf8=(.+)", names.read_text("utf-8"))):
                yield Clip(f"tuxpaint-{language}", trimmed(read_sound(path)), found[1], pronounce(found[1], language))


def syllables(debian: Path) -> Iterator[Clip]:
    folder = debian / "usr/share/klettres"
    for code in ("cs", "da", "de", "es", "fr", "hu", "it", "lt", "ml", "nl", "pt_BR", "ru", "tn", "uk"):
        listing = (folder / code / "sounds.xml").read_text("utf-8")
        for text, name in re.findall(r'name="([^"]+)" +file="([^"]+/syllab/[^"]+)"', listing):
            if (folder / name).exists():
                words = pronounce(text.lower(), code.lower().replace("_", "-"))
                yield Clip(f"klettres-{code}", trimmed(read_sound(folder / name)), text, words)


def foreign_words(debian: Path) -> Iterator[Clip]:
    """Words and letters from many speakers, in any language but English, and no text."""
    for folder in sorted([*debian.glob("usr/share/klettres/*/alpha"), *debian.glob("usr/share/ktuberling/sounds/*")]):
        language = folder.parent.name if folder.name == "alpha" else folder.name
        if language.startswith("en"):
            continue
        paths = sorted(path for path in folder.rglob("*") if path.suffix in (".ogg", ".wav", ".opus"))
        for path in paths[:: len(paths) // 200 + 1]:
            yield Clip(language, trimmed(read_sound(path)))


def music(debian: Path) -> Iterator[Clip]:
    """Mostly orchestral and ambient."""
    return _excerpts(debian, _MUSIC, every=30)


def bands(debian: Path) -> Iterator[Clip]:
    """Rock and dance music, as lies under a singer."""
    return _excerpts(debian, _BANDS, every=8)


def melodies(debian: Path) -> Iterator[Clip]:
    """Music with an instrument in the singer's place."""
    return _excerpts(debian, _MELODIES, every=8)


def _excerpts(debian: Path, patterns: Iterable[str], every: int) -> Iterator[Clip]:
    for path in sorted(path for pattern in patterns for path in debian.glob(f"usr/share/{pattern}")):
        # Frets on Fire keeps the lead guitar in a file of its own.
        parts = [part for part in (path, path.with_name("guitar.ogg")) if part.exists()]
        rate, frames = soundfile.info(path).samplerate, min(soundfile.info(part).frames for part in parts)
        for start in range(5 * rate, frames - 10 * rate, every * rate):
            tracks = [soundfile.read(part, 8 * rate, start, always_2d=True)[0].mean(axis=1) for part in parts]
            yield Clip("music", to_int16(np.sum(tracks, axis=0), rate), f"{path.parent.name}/{path.stem}").label([])


def effects(debian: Path) -> Iterator[Clip]:
    """Machines, instruments and household things. Animals are left out: a cartoon's may talk."""
    for folder in ("hobbies", "household", "military", "space", "sports", "town", "vehicles", "naturalforces"):
        for path in sorted(debian.glob(f"usr/share/tuxpaint/stamps/{folder}/**/*.ogg")):
            if "_desc" not in path.name:
                yield Clip("effects", read_sound(path)).label([])
