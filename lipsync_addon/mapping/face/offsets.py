"""The head and the eyes are keyed on constraints that add to the bones' poses, which stay the artist's."""

import re
from dataclasses import replace

from ..retarget import Address, Channels, Control

TURN, SHIFT = "Lip Sync Rotation", "Lip Sync Location"  # the constraints' names are stored data
PATH = re.compile(rf'(?P<bone>.+)\.constraints\["(?P<name>{TURN}|{SHIFT})"\]\.to_min_(?P<axis>[xyz])(?:_rot)?')
_ANY_AXIS = "to_min_?"


def on_constraint(control: Control) -> Control:
    """For a bone's rotation or location. `by_axis` then gives its channels their own paths."""
    owner, path, item = control.address
    name, ending = (TURN, "_rot") if control.rotation_mode else (SHIFT, "")
    return replace(
        control,
        address=Address(owner, f'{path.rpartition(".")[0]}.constraints["{name}"].{_ANY_AXIS}{ending}', item),
        channel=control.channel._replace(group=f"{control.channel.group} Lip Sync"),
        rotation_mode=control.rotation_mode and "XYZ",
    )


def by_axis(channels: Channels) -> Channels:
    """A constraint has a property for each axis, where a bone has an array."""

    def named(address: Address) -> Address:
        start, found, ending = address.path.rpartition(f"].{_ANY_AXIS}")
        return Address(address.owner, f"{start}].to_min_{'xyz'[address.item]}{ending}", 0) if found else address

    return {named(address): each for address, each in channels.items()}


def beneath(address: Address) -> list[Address]:
    """The numbers of the bone that a constraint's number adds to."""
    if not (found := PATH.fullmatch(address.path)):
        return []
    axis = "xyz".index(found["axis"])
    items = {"rotation_euler": axis, "rotation_quaternion": axis + 1} if found["name"] == TURN else {"location": axis}
    return [Address(address.owner, f"{found['bone']}.{name}", item) for name, item in items.items()]
