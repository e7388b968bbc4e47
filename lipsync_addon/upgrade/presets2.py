"""A preset's text as format version 2 wrote it, which is what the digests in baked lines are made of."""

from ..mapping.preset import TEXTURE_KINDS, Preset
from ..mapping.preset_json import VERSION, dump_preset


def digested_text(preset: Preset) -> str:
    """It named the oldest version that could hold the preset: 1 had no rows such as `/l/` and `[jaw]`."""
    is_new = (target.kind in TEXTURE_KINDS or target.mouth_set or row[0] in "/[" for row, target in preset.targets())
    return dump_preset(preset).replace(
        f'"version": {VERSION}', f'"version": {2 if preset.face or any(is_new) else 1}', 1
    )
