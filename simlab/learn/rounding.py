"""Quantises a network on features to 16-bit integers, for `kernels.in_integers`."""

import math

import numpy as np

from simlab.engine.block import LANES, allocate
from simlab.learn.features import Encoding
from simlab.learn.kernels.memory import (
    FIRST_BIAS,
    FIRST_BITS,
    INPUT,
    INPUT_BITS,
    LATER_BITS,
    OWN,
    POOLED,
    SECOND_BIAS,
    TOP,
    TOP_BIAS,
    UNITS,
)
from simlab.learn.network import Network

_MOST_BITS = 16  # the most fractional bits that a weight gets


def rounded_wiring(
    network: Network, encoding: Encoding, decisions: list[str]
) -> dict[str, int | list[int] | np.ndarray | list[np.ndarray]]:
    """The rounded network's fields of `BRAIN`, for `Brain.set`."""
    shared, item, inner = _even(network["shared"]), _even(network["item"]), network["inner"]
    first_biases = np.array([network[f"decision {name}"][FIRST_BIAS] for name in decisions])
    first, biases, first_shift = _rounded(
        np.vstack([shared, item]), first_biases, INPUT_BITS, FIRST_BITS
    )
    layers, shifts = [_aligned(first, biases)], [first_shift]
    top, top_bias = inner[TOP:SECOND_BIAS].copy(), inner[TOP_BIAS].copy()
    top[:, 0], top_bias[0] = 0, 1  # this unit's weights are the outputs' biases
    second = np.vstack([inner[POOLED:TOP], inner[OWN:POOLED]])
    for weights, bias, bits in (
        (second, inner[SECOND_BIAS], FIRST_BITS),
        (top, top_bias, LATER_BITS),
    ):
        pairs, biases, shift = _rounded(weights, bias[None], bits, LATER_BITS)
        layers.append(_aligned(biases, pairs))
        shifts.append(shift)
    inputs = _inputs(network, encoding)
    return {
        "rounded_layers": layers,
        "shifts": shifts,
        "rounded_inputs": inputs,
        "rounded_features": allocate(2 * LANES * len(inputs)),
        "shared_pairs": len(shared) // 2,
        "item_pairs": len(item) // 2,
    }


def _even(rows: np.ndarray) -> np.ndarray:
    """Pads with a row of zeros, if needed, to an even number of rows."""
    return np.concatenate([rows, np.zeros((len(rows) % 2, *rows.shape[1:]), rows.dtype)])


def _inputs(network: Network, encoding: Encoding) -> np.ndarray:
    groups, first = [], 0
    for name in ["shared", *["item"] * encoding.items]:
        group = np.zeros(len(network[name]), INPUT)
        group["feature"] = first + np.arange(len(group))
        group["offset"] = network[f"{name} offsets"]
        group["scale"] = network[f"{name} scales"] * 2**INPUT_BITS
        groups.append(_even(group))
        first += len(group)
    return np.concatenate(groups)


def _rounded(
    weights: np.ndarray, biases: np.ndarray, input_bits: int, output_bits: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Returns the weights in pairs, the biases, and the shift from sums to activations.

    Weights get as many fractional bits as keep every possible sum within 32 bits.
    """
    sizes, bias_sizes = np.abs(weights), np.abs(biases, dtype=float).max(axis=0)
    # Activations lie in 0..2**15 and inputs in ±2**14, so the larger side bounds both sums.
    sides = (np.maximum(sign * weights, 0).T.tolist() for sign in (1, -1))
    largest_sum = max(
        max(math.fsum(positive), math.fsum(negative)) * 2**15 + bias * 2**input_bits
        for positive, negative, bias in zip(*sides, bias_sizes.tolist(), strict=True)
    )
    bits = _MOST_BITS
    while largest_sum * 2**bits >= 0.9 * 2**31 or sizes.max(initial=0) * 2**bits > 2**15 - 1:
        bits -= 1
    shift = bits + input_bits - output_bits
    assert shift >= 0, "no training makes weights that add up to tens of thousands"
    shorts = np.rint(weights * 2.0**bits).astype(np.int16)
    pairs = shorts.reshape(-1, 2, UNITS).transpose(0, 2, 1).copy().view(np.int32)[..., 0]
    half = 2**shift // 2  # so that the shift rounds to the nearest
    return pairs, np.rint(biases * 2.0 ** (bits + input_bits)).astype(np.int32) + half, shift


def _aligned(*rows: np.ndarray) -> np.ndarray:
    words = np.vstack(rows).ravel()
    found = allocate(words.nbytes).view(np.int32)
    found[:] = words
    return found
