"""Random games of pgx under `jit` and `vmap`."""

from collections.abc import Callable
from functools import cache

import jax
import jax.numpy as jnp
import pgx

BATCH = 4096
MOST_MOVES = {"kuhn_poker": 3, "tic_tac_toe": 9}


@cache
def _batch(name: str) -> Callable[[int], jax.Array]:
    game = pgx.make(name)

    def move(state: pgx.State, uniform: jax.Array) -> tuple[pgx.State, jax.Array]:
        passed = jnp.cumsum(state.legal_action_mask)
        state = game.step(state, (passed <= uniform * passed[-1]).sum())
        return state, state.rewards

    def one(key: jax.Array, uniforms: jax.Array) -> jax.Array:
        start = game.init(key)
        return jax.lax.scan(move, start, uniforms)[1].sum(0)[start.current_player]

    def batch(seed: int) -> jax.Array:
        deals, moves = jax.random.split(jax.random.key(seed))
        uniforms = jax.random.uniform(moves, (BATCH, MOST_MOVES[name]))
        return jax.vmap(one)(jax.random.split(deals, BATCH), uniforms).mean()

    return jax.jit(batch)


def mean_return(name: str, games: int) -> float:
    """Of the player who moves first."""
    means = jax.device_get([_batch(name)(seed) for seed in range(games // BATCH)])
    return float(sum(means) / len(means))
