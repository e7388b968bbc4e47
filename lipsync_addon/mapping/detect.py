"""Decides which family of names a character has, and binds a preset's names to the character's own."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ..core.visemes import SILENCE, TONGUE_UP
from .names import Group, groups, is_other_part, named, plain
from .own_names import OWN_NAMES, own_families, reads_better
from .preset import INDEX, JAW, POSE, PROPERTY, SHAPE_KEY, STEPPED_KINDS, Preset, Signs, Target, gathered

_TONGUE_SPELLINGS = ("V_Tongue_up", TONGUE_UP, "tongue_tip_up", "Up_tg_h", "舌上げ")
# So many names of one family outweigh a word such as "Eyebrows" in their prefix.
_BEYOND_DOUBT = 10
# Where a handful of visemes comes among the presets' ranks: before a jaw key only if they can open the mouth.
_OPENING_FEW_RANK, _LAST_RANK = 2, 5


class Holder(NamedTuple):
    """The names of one kind in one place, such as the shape keys of a mesh or the properties of a bone."""

    kind: str
    object: str
    names: tuple[str, ...]
    bone: str = ""
    on_data: bool = False

    def take(self, target: Target, name: str) -> Target:
        return replace(target, name=name, object=self.object, bone=self.bone, on_data=self.on_data)


class _Match(NamedTuple):
    holder: Holder
    preset: Preset
    group: Group
    rank: int

    def merit(self) -> tuple[int, ...]:
        return -self.rank, len(self.group), self.group.letters, -len(_spellings(self.preset))


def _signs(preset: Preset) -> Signs:
    return preset.signs or Signs()


@lru_cache(maxsize=256)
def _spellings(preset: Preset) -> dict[str, tuple[str, ...]]:
    signs = _signs(preset)
    names = [*signs.spellings, *(target.name for _, target in preset.targets() if target.kind == SHAPE_KEY)]
    return {name: (name, *signs.spellings.get(name, ())) for name in (*names, *signs.unless)}


@lru_cache(maxsize=2048)
def _readings(preset: Preset, names: tuple[str, ...], owner: str) -> list[Group]:
    rest_only = {target.name for target in preset.visemes.get(SILENCE, ())}
    elsewhere = is_other_part(owner)
    return [
        group
        for group in groups(_spellings(preset), names, owner)
        if (len(group) > 1 or (group.sure and (group.spelled_out or not group.affix[1])))
        and (not (group.foreign or elsewhere) or _is_beyond_doubt(group))
        and not group.keys.keys() & _signs(preset).unless
        and group.keys.keys() - rest_only
    ][:8]


def _is_beyond_doubt(group: Group) -> bool:
    return len(group) >= _BEYOND_DOUBT or (
        not group.foreign and any("viseme" in plain(key) for key in group.keys.values())
    )


def _own_match(holder: Holder, presets: Sequence[Preset], forced: bool) -> _Match | None:
    """The best family of a holder taken by itself: a known one, or else the one that its names spell."""
    known = _best_match(holder, presets, forced)
    if all(preset.name != OWN_NAMES for preset in presets):
        return known
    spelled = _best_match(holder, own_families(holder.names), forced)
    if not spelled or not known or spelled.rank != known.rank:
        return min(filter(None, (known, spelled)), key=lambda match: match.rank, default=None)
    return spelled if reads_better(spelled.preset, spelled.group.keys, known.preset, known.group.keys) else known


def _best_match(holder: Holder, presets: Sequence[Preset], forced: bool) -> _Match | None:
    matches = []
    for preset in presets:
        signs = _signs(preset)
        for group in _readings(preset, holder.names, holder.object):
            # Objects, layers and Actions are often just lettered: they must say more to pass for mouths.
            telling = holder.kind == SHAPE_KEY or ((group.sure or group.spelled_out >= 3) and len(group) > 1)
            complete = group.keys.keys() >= set(signs.needs)
            if telling and complete and len(group) >= signs.at_least:
                matches.append(_Match(holder, preset, group, signs.rank))
            elif holder.kind == SHAPE_KEY and group.sure and (forced or (signs.partial and complete)):
                opens = group.letters > 1 and any(target.name in group.keys for target in preset.visemes.get("aa", ()))
                matches.append(_Match(holder, preset, group, _OPENING_FEW_RANK if opens else _LAST_RANK))
    return max(matches, key=_Match.merit, default=None)


def _following(holder: Holder, lead: _Match, own: _Match | None) -> _Match | None:
    """The family of another part: the lead's where it has any of that, since teeth carry only a few of its keys."""
    if holder.kind != SHAPE_KEY and holder.kind != lead.holder.kind:
        return None
    signs = _signs(lead.preset)
    for group in _readings(lead.preset, holder.names, holder.object):
        alike = group.affix == lead.group.affix or group.sure or group.spelled_out >= 2 or len(group) >= signs.at_least
        shares_a_name = group.keys.keys() & lead.group.keys.keys() or len(group) == group.spelled_out
        if alike and shares_a_name and (not signs.rank or group.keys.keys() >= set(signs.needs)):
            has_better = own and len(own.group) > len(group) and (own.rank <= lead.rank or len(group) == 1)
            return own if has_better else _Match(holder, lead.preset, group, lead.rank)
    # Beside viseme properties, shape keys of another family are what those properties move.
    if own and lead.holder.kind == SHAPE_KEY and (own.rank == _signs(own.preset).rank or own.group.spelled_out > 1):
        return own
    return None


def has_mouth(holder: Holder, presets: Sequence[Preset]) -> bool:
    return _own_match(holder, presets, forced=False) is not None


def detect(holders: Sequence[Holder], presets: Sequence[Preset], forced: bool = False) -> Preset | None:
    """The best of `presets` for each holder, in the holders' own names. Of equal holders, the first leads.

    `forced` takes a preset on less evidence, for a user who has chosen it.
    """
    own = [_own_match(holder, presets, forced) for holder in holders]
    lead = max(filter(None, own), key=_Match.merit, default=None)
    if lead is None:
        return None
    matches = [lead]
    for holder, match in zip(holders, own, strict=True):
        if match is not lead and (match := _following(holder, lead, match)):
            matches.append(match)
    pairs = [pair for match in matches if match.preset is lead.preset for pair in _pairs(match)]
    covered = {viseme for viseme, _ in pairs}
    for match in matches:
        if match.preset is not lead.preset:
            # Where the lips fall back on another viseme, lesser parts must do the same.
            pairs += [pair for pair in _pairs(match) if pair[0] in covered or len(match.group) > len(lead.group)]
    pairs += [(viseme, target) for viseme, target in lead.preset.targets() if target.kind == JAW and viseme in covered]
    if all(viseme != TONGUE_UP for viseme, _ in pairs):
        pairs += tongue_targets([holder for holder in holders if holder.kind in (SHAPE_KEY, lead.holder.kind)])
    mapping = gathered(" + ".join(dict.fromkeys(match.preset.name for match in matches)), pairs)
    return replace(mapping, plays_movements=all(match.preset.plays_movements for match in matches))


def _pairs(match: _Match) -> list[tuple[str, Target]]:
    holder, keys = match.holder, match.group.keys
    pairs = []
    for viseme, mix in match.preset.visemes.items():
        targets = [target for target in mix if target.kind == SHAPE_KEY and target.name in keys]
        if holder.kind in STEPPED_KINDS:
            strongest = sorted(targets, key=lambda target: -target.weight)[:1]
            targets = [replace(target, weight=1.0) for target in strongest if target.weight >= 0.3]
        pairs += [(viseme, holder.take(replace(target, kind=holder.kind), keys[target.name])) for target in targets]
    if holder.kind in STEPPED_KINDS and pairs:
        # The family's other drawings, such as a second closed mouth, are kept hidden by a weight of 0.
        unused = [key for key in keys.values() if all(target.name != key for _, target in pairs)]
        pairs += [(pairs[0][0], holder.take(Target(key, holder.kind, weight=0), key)) for key in unused]
    return pairs


@lru_cache(maxsize=512)
def _tongue_key(holder: Holder) -> str | None:
    return named({TONGUE_UP: _TONGUE_SPELLINGS}, holder.names, holder.object).get(TONGUE_UP)


def tongue_targets(holders: Sequence[Holder]) -> list[tuple[str, Target]]:
    """`tongue_up` belongs to no family: it drives the key of that name on any rig."""
    return [
        (TONGUE_UP, holder.take(Target(key, holder.kind), key))
        for holder in holders
        if holder.kind in (SHAPE_KEY, PROPERTY) and (key := _tongue_key(holder))
    ]


def column_targets(columns: Sequence[str], holders: Sequence[Holder]) -> list[tuple[str, Target]]:
    """The shape keys that columns other than visemes name."""
    wanted = {column: (column, column.rpartition(".")[2]) for column in columns}
    return [
        (column, holder.take(Target(key), key))
        for holder in holders
        if holder.kind == SHAPE_KEY
        for column, key in named(wanted, holder.names, holder.object).items()
    ]


def locate(preset: Preset, holders: Sequence[Holder]) -> tuple[Preset, tuple[str, ...]]:
    """A preset of exact names with each target given its object, and the names that the character lacks."""
    found: list[tuple[str, Target]] = []
    lost: list[tuple[str, Target]] = []
    for viseme, target in preset.targets():
        names = {bone.name for bone in target.bones} if target.kind == POSE else {target.name}
        places = [holder for holder in _places(target, holders) if names.intersection(holder.names)]
        found += [(viseme, holder.take(target, target.name)) for holder in places]
        if not places:
            lost.append((viseme, target))
    # What is left may be there in another exporter's spelling.
    wanted = {target.name: (target.name,) for _, target in lost if target.kind not in (POSE, JAW)}
    spelled = {holder: named(wanted, holder.names, holder.object) for holder in holders} if wanted else {}
    missing = []
    for viseme, target in lost:
        places = [holder for holder in _places(target, holders) if target.name in spelled.get(holder, ())]
        found += [(viseme, holder.take(target, spelled[holder][target.name])) for holder in places]
        if not places:
            missing.append(target.name)
    return preset.with_targets(found), tuple(dict.fromkeys(missing))


def _places(target: Target, holders: Sequence[Holder]) -> list[Holder]:
    kind = {INDEX: PROPERTY, POSE: JAW}.get(target.kind, target.kind)
    places = [
        holder
        for holder in holders
        if (holder.kind, holder.bone, holder.on_data) == (kind, target.bone, target.on_data)
    ]
    # A copy of the character has numbered objects, and another character has other names altogether.
    return (
        [holder for holder in places if holder.object == target.object]
        or [holder for holder in places if plain(holder.object) == plain(target.object)]
        or places
    )


def portable(located: Preset, holders: Sequence[Holder]) -> Preset:
    """The same mapping with objects named only where it matters, so that it is short and suits other characters."""
    pairs = []
    for viseme, target in located.targets():
        anywhere = replace(target, object="")
        everywhere = locate(gathered("", [(viseme, anywhere)]), holders)[0].visemes.get(viseme, ())
        pairs.append((viseme, anywhere if set(everywhere) <= set(located.visemes[viseme]) else target))
    return located.with_targets(pairs)
