"""Both games under `jit` and `vmap`, with the same rules and players as in scalar/."""

from collections.abc import Callable
from functools import cache, partial

import jax
import jax.numpy as jnp

BATCH = 2048


def _first_seat(scores: jax.Array) -> jax.Array:
    on_top = scores == scores.max()
    return jnp.array([on_top[0] / on_top.sum(), scores[0]])


def _draw(counts: jax.Array, uniform: jax.Array) -> jax.Array:
    """One card out of these counts by colour, as a row of flags."""
    ends = jnp.cumsum(counts, -1)
    ticket = jnp.minimum(uniform[..., None] * ends[..., -1:], ends[..., -1:] - 0.5)
    return (ticket < ends) & (ticket >= ends - counts)


def _miss_magix(players: int, key: jax.Array) -> jax.Array:
    def one_round(state: tuple) -> tuple:
        key, stack, display, scores, banned = state
        key, now = jax.random.split(key)
        cards, choices, runs, faces = jax.random.uniform(now, (4, 4))
        for uniform in cards:
            card = _draw(stack, uniform) & (display.sum() < 4)
            stack, display = stack - card, display + card
        chosen = _draw(1 - banned, choices[:players]) & (display > 0)
        # Half the faces are stars, so a run of stars is geometric. A sole longest run wins.
        stars = jnp.where(chosen, jnp.floor(-jnp.log2(1 - runs[:players, None])), -1)
        longest = chosen & (stars == stars.max(0))
        won = longest & (longest.sum(0) == 1)
        banned = (chosen & ~won & (faces[:players, None] < 1 / 3)).astype(int)
        return key, stack, display * ~won.any(0), scores + (won * display).sum(1), banned

    start = (
        key,
        jnp.full(3, 8, int),
        jnp.zeros(3, int),
        jnp.zeros(players, int),
        jnp.zeros((players, 3), int),
    )
    return _first_seat(jax.lax.while_loop(lambda state: state[1].any(), one_round, start)[3])


def _fashion(players: int, key: jax.Array) -> jax.Array:
    # Random cards from shuffled hands make the twelve rows one shuffle of the deck.
    def deal(left: jax.Array, uniform: jax.Array) -> tuple:
        card = _draw(left, uniform)
        return left - card, card

    uniforms = jax.random.uniform(key, (65,))
    rows = jax.lax.scan(deal, jnp.full(5, 12, int), uniforms[:60])[1].reshape(12, 5, 5)
    rank = rows.sum(1) * 8 + (rows * jnp.arange(5)[:, None]).max(1)
    first = rank == rank.max(1, keepdims=True)
    rest = rank * ~first
    gains = 2 * first + ((rest == rest.max(1, keepdims=True)) & (rest > 0))
    by_standing = jnp.argsort(-(gains[:5].sum(0) + 0.5 * uniforms[60:]))
    turns = (jnp.arange(players) - 5) % players
    return _first_seat(gains.sum(0)[by_standing[turns]])


@cache
def _batch(game: str, players: int) -> Callable[[int], jax.Array]:
    one = partial(_miss_magix if game == "miss_magix" else _fashion, players)
    return jax.jit(
        lambda seed: jax.vmap(one)(jax.random.split(jax.random.key(seed), BATCH)).mean(0)
    )


def first_seat(game: str, players: int, games: int) -> dict[str, float]:
    means = [_batch(game, players)(seed) for seed in range(games // BATCH)]
    share, score = (sum(means) / len(means)).tolist()
    return {"win share": share, "score": score}
