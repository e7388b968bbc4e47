"""Loads the first sublayers of a Whisper's encoder."""

from collections.abc import Sequence

import torch

from training import downloads
from training.models import Encoder

_ATTENTION = {"merge": "self_attn.out_proj", "norm": "self_attn_layer_norm"}
_FEED_FORWARD = {"widen": "fc1", "narrow": "fc2", "norm": "final_layer_norm"}


def load(size: str, tapped: Sequence[int]) -> Encoder:
    from safetensors.torch import load_file

    theirs = {name.removeprefix("model.encoder."): each for name, each in load_file(downloads.whisper(size)).items()}
    encoder = Encoder(len(theirs["conv1.bias"]), tapped)
    ours = {"positions": theirs["embed_positions.weight"][: len(encoder.positions)]}
    for name, convolution in ("stem", "conv1"), ("down", "conv2"):
        ours[f"{name}.weight"] = theirs[f"{convolution}.weight"].mT.flatten(1)
        ours[f"{name}.bias"] = theirs[f"{convolution}.bias"]
    for number in range(tapped[-1]):
        layer, sublayer = f"layers.{number // 2}", f"sublayers.{number}"
        theirs[f"{layer}.self_attn.k_proj.bias"] = torch.zeros_like(theirs["conv1.bias"])
        for kind, of_norm in ("weight", "gain"), ("bias", "shift"):
            for name, source in (_ATTENTION, _FEED_FORWARD)[number % 2].items():
                ours[f"{sublayer}.{name}.{of_norm if name == 'norm' else kind}"] = theirs[f"{layer}.{source}.{kind}"]
            if number % 2 == 0:
                ours[f"{sublayer}.ask.{kind}"] = torch.cat(
                    [theirs[f"{layer}.self_attn.{p}_proj.{kind}"] for p in "qkv"]
                )
    encoder.load_state_dict(ours)
    return encoder
