"""Starts the network from Whisper's encoder, without the neurons that the others can stand in for."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.models import WIDTH, Layer, Network

KEPT_NEURONS = 896  # of 1,536 in each layer
_DROPPED_AT_ONCE, _RIDGE = 128, 1e-3


def load(path: Path) -> Network:
    from safetensors.torch import load_file

    theirs = {name.removeprefix("model.encoder."): tensor for name, tensor in load_file(path).items()}
    network = Network(4 * WIDTH)
    ours = network.state_dict()
    ours["positions"] = theirs["embed_positions.weight"][: len(network.positions)]
    for name, convolution in ("stem", "conv1"), ("down", "conv2"):
        ours[f"{name}.weight"] = theirs[f"{convolution}.weight"].mT.flatten(1)
        ours[f"{name}.bias"] = theirs[f"{convolution}.bias"]
    for layer in (f"layers.{number}" for number in range(len(network.layers))):
        theirs[f"{layer}.self_attn.k_proj.bias"] = torch.zeros(WIDTH)
        for kind, of_norm in ("weight", "gain"), ("bias", "shift"):
            ours[f"{layer}.ask.{kind}"] = torch.cat([theirs[f"{layer}.self_attn.{p}_proj.{kind}"] for p in "qkv"])
            for name, source in ("merge", "self_attn.out_proj"), ("widen", "fc1"), ("narrow", "fc2"):
                ours[f"{layer}.{name}.{kind}"] = theirs[f"{layer}.{source}.{kind}"]
            for name, source in ("before_asking", "self_attn"), ("before_widening", "final"):
                ours[f"{layer}.{name}.{of_norm}"] = theirs[f"{layer}.{source}_layer_norm.{kind}"]
    network.load_state_dict(ours)
    return network


@torch.no_grad()
def prune(network: Network, features: Tensor) -> Network:
    """Layer by layer, what is kept is fitted to give what Whisper gave for `features`, [window, frame, band]."""
    wanted, x = (
        network.embed(features, functional.gelu) + network.positions,
        network.embed(features) + network.positions,
    )
    for layer in network.layers:
        assert isinstance(layer, Layer)
        wanted = torch.cat([layer(part, functional.gelu) for part in wanted.split(4)])
        x = torch.cat([layer.attend(part) for part in x.split(4)])
        _refit(layer, layer.neurons(x).flatten(0, 1), (wanted - x).flatten(0, 1))
        x += layer.narrow(layer.neurons(x))
    return network


def _refit(layer: Layer, neurons: Tensor, wanted: Tensor) -> None:
    """Ridge regression with backward elimination. `neurons` is [step, neuron] and `wanted` [step, channel]."""
    centred = neurons - neurons.mean(0)
    gram, moments = centred.T @ centred, centred.T @ wanted
    gram += _RIDGE * gram.diag().mean() * torch.eye(len(gram))
    kept = torch.arange(len(gram))
    while len(kept) > KEPT_NEURONS:
        inverse = gram[kept][:, kept].inverse()
        worth = (inverse @ moments[kept]).square().sum(1) / inverse.diag()
        kept = kept[worth.argsort()[_DROPPED_AT_ONCE:]]
    weights = torch.linalg.solve(gram[kept][:, kept], moments[kept])
    layer.widen.weight, layer.widen.bias = nn.Parameter(layer.widen.weight[kept]), nn.Parameter(layer.widen.bias[kept])
    layer.narrow.weight = nn.Parameter(weights.T.contiguous())
    layer.narrow.bias = nn.Parameter(wanted.mean(0) - neurons.mean(0)[kept] @ weights)
