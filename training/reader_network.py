"""Trains the reader's network with JAX and Optax, on each block's label and on the page's word F1 itself."""

from functools import partial

import jax
import numpy as np
import optax
from jax import numpy as jnp
from jax.ops import segment_sum

from extractors.reader.network import Network, chance_of
from extractors.reader.tree import Array
from training.reader_batches import GOLD_WORDS, PAGES, Batch, batches, joined

STATE, MESSAGE, ROUNDS = 64, 12, 2
EPOCHS = 9
RATE, DECAY, DROPOUT = 0.004, 0.2, 0.25
F1_WEIGHT = 2.0
SNIPPET_WEIGHT = 0.6
"""What the error on a block with a snippet costs, as a share of a page's content."""

_ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam())


def train_network(pages: list[Batch], seed: int = 0) -> Network:
    random = np.random.default_rng(seed)
    network = _untrained(pages[0], random)
    groups = [group for _ in range(EPOCHS) for group in batches(pages, random)]
    rates = np.interp(np.arange(len(groups)) + 0.5, [0, len(groups) / 10, len(groups)], [0, RATE, 0])
    moments = _ADAM.init(network)
    for group, rate in zip(groups, rates, strict=True):
        batch = joined(group)
        # The blocks of a page all lose the same features, or their neighbours would make up for the loss.
        batch.inputs[:] *= _dropout(random, PAGES, batch.inputs.shape[1])[batch.page]
        felt = _dropout(random, ROUNDS, STATE)
        network, moments = jax.block_until_ready(_step(network, moments, batch, felt, rate))
    return Network(*map(np.asarray, network))


def _dropout(random: np.random.Generator, *shape: int) -> Array:
    return (random.random(shape) >= DROPOUT).astype(np.float32) / (1 - DROPOUT)


def _untrained(page: Batch, random: np.random.Generator) -> Network:
    features, heard = page.inputs.shape[1], STATE + MESSAGE * (page.spans.start.shape[1] + 2)

    def layer(*shape: int, inputs: int) -> Array:
        return random.uniform(-1, 1, shape).astype(np.float32) / inputs**0.5

    return Network(
        entry=layer(features, STATE, inputs=features),
        entry_bias=np.zeros(STATE, np.float32),
        speak=layer(ROUNDS, STATE, MESSAGE, inputs=STATE),
        gate=layer(ROUNDS, STATE, MESSAGE, inputs=STATE),
        gate_bias=np.tile(np.linspace(0, 4, MESSAGE, dtype=np.float32), (ROUNDS, 1)),
        hear=layer(ROUNDS, heard, STATE, inputs=heard),
        hear_bias=np.zeros((ROUNDS, STATE), np.float32),
        verdict=layer(STATE, inputs=STATE),
        verdict_bias=np.zeros(1, np.float32),
    )


def _loss(network: Network, batch: Batch, felt: Array) -> jax.Array:
    """For each page, log(1 + cross-entropy) - F1. The logarithm keeps a badly labelled page from ruling."""
    network = network._replace(hear=network.hear * felt[:, None], hear_bias=network.hear_bias * felt)
    odds = network.odds(batch.inputs, batch.spans)
    chances, by_page = chance_of(odds), partial(segment_sum, num_segments=PAGES)
    weights = batch.weights + SNIPPET_WEIGHT * batch.marked
    entropy = by_page(weights * optax.sigmoid_binary_cross_entropy(odds, batch.labels), batch.page)
    block, word, count = batch.uses
    found = segment_sum(chances[block] * count, word, GOLD_WORDS)
    common, gold = (by_page(words, batch.gold_page) for words in (jnp.minimum(found, batch.gold), batch.gold))
    f1 = 2 * common / (gold + by_page(chances * batch.words, batch.page) + 1)
    return batch.importance @ (jnp.log1p(entropy) - F1_WEIGHT * f1) / 10


@jax.jit
def _step(
    network: Network, moments: optax.OptState, batch: Batch, felt: Array, rate: float
) -> tuple[Network, optax.OptState]:
    steps, moments = _ADAM.update(jax.grad(_loss)(network, batch, felt), moments)
    return jax.tree.map(lambda old, step: old - rate * (step + DECAY * old), network, steps), moments
