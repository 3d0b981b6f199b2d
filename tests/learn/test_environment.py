import copy
import pickle
import threading

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import simlab
from simlab.kit import Game, yes_or_no
from simlab.kit.registry import collecting
from tests.learn.support import GALLERY, GAMES, scenario

# PettingZoo's advice, which its own board games are exempted from by name.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
TABLES = {
    "fashion": {"players": 3, "rules": {"months": 4}},
    "miss_magix": {"players": 4},
    "doors": {"players": 1, "plugins": [GAMES]},
    "kuhn_poker": {"plugins": [GALLERY / "kuhn_poker.py"]},
    "no_thanks": {"players": 3, "plugins": [GALLERY / "no_thanks.py"]},
    "love_letter": {"players": 3, "plugins": [GALLERY / "love_letter.py"]},
    "hanabi": {"players": 2, "plugins": [GALLERY / "hanabi.py"]},
    "whist": {"plugins": [GALLERY / "whist.py"]},
}


@pytest.mark.parametrize("game", TABLES)
def test_pettingzoo_accepts_it(game):
    api_test(simlab.env(game, **TABLES[game]), num_cycles=60)
    seed_test(lambda: simlab.env(game, **TABLES[game]), num_cycles=20)


def test_it_plays_the_games_of_a_sweep():
    study = scenario("fashion", "random", players=2, field="random", rotate_seats=False, seed=7)
    table = simlab.sweep(study | {"games": 2, "record": {"games": 2, "decisions": True}}).decisions
    env = simlab.env("fashion", players=2)
    for game, rows in table.groupby("game"):
        env.reset(seed=None if game else 7)
        for row in rows.itertuples():
            seen, _, _, _, info = env.last()
            assert (env.agent_selection, info["decision"]) == (f"seat_{row.seat}", row.decision)
            assert seen["action_mask"].tolist() == [getattr(row, f"legal_{n}") for n in range(5)]
            env.step(row.choice)
        assert list(env.rewards.values()) == rows.groupby("seat").win_share.first().tolist()


def test_an_observation_holds_my_card_and_not_my_rivals():
    env, seen = simlab.env("kuhn_poker", **TABLES["kuhn_poker"]), set()
    for seed in range(40):
        env.reset(seed=seed)
        seen.add(tuple(env.observe("seat_1")["observation"]))
    assert len(seen) == 3  # of six deals


def test_an_illegal_action_is_refused_and_the_game_goes_on():
    env = simlab.env("doors", players=2, plugins=[GAMES])
    env.reset(seed=1)
    for action in 1, 0, 0:
        env.step(action)
    with pytest.raises(simlab.InputError, match=r"door has the legal actions \[0, 2\], not 1"):
        env.step(1)
    env.step(np.int64(2))
    assert env.last()[4] == {"decision": "heads"}


def test_a_game_that_is_given_up_leaves_no_thread():
    before, env = set(threading.enumerate()), simlab.env("miss_magix", players=2)
    for _ in range(3):
        env.reset()
    started = set(threading.enumerate()) - before
    del env
    for thread in started:
        thread.join(10)
    assert started and not any(thread.is_alive() for thread in started)


@pytest.mark.parametrize(("most", "is_cut_short"), [(1, True), (200, False)])
def test_a_game_that_is_cut_short_is_truncated(most, is_cut_short):
    env, ends = simlab.env("miss_magix", players=2, rules={"max_rounds": most}), []
    env.reset(seed=1)
    generator = np.random.default_rng(0)
    for _ in env.agent_iter():
        seen, _, *end, _ = env.last()
        ends += [end] if any(end) else []
        env.step(None if any(end) else generator.choice(np.flatnonzero(seen["action_mask"])))
    assert ends == [[not is_cut_short, is_cut_short]] * 2


def rest_of(env):
    """What each agent sees, as all make their last legal move."""
    seen = []
    for agent in env.agent_iter():
        observed, reward, *end, info = env.last()
        seen.append((agent, observed["observation"].tolist(), reward, info))
        env.step(None if any(end) else np.flatnonzero(observed["action_mask"])[-1])
    return seen


@pytest.mark.parametrize("game", ["fashion", "love_letter"])
def test_a_copy_and_a_pickle_go_on_by_themselves(game):
    env = simlab.env(game, **TABLES[game])
    env.reset(seed=2)
    env.step(np.flatnonzero(env.last()[0]["action_mask"])[0])
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    rest = rest_of(env)
    assert len(rest) > 4 and all(rest_of(twin) == rest for twin in twins)


def test_it_names_the_options_and_renders_the_story():
    env = simlab.env("whist", **TABLES["whist"])
    env.reset(seed=1)
    seen, *_, info = env.last()
    assert seen["action_mask"].sum() == len(info["options"]) == 7
    env.step(3)
    assert f"to the trick: {info['options'][3]}." in env.render()


def test_an_observation_does_not_count_a_rivals_secret_decisions():
    with collecting():

        class Whisper(Game):
            players = 2
            again = yes_or_no()

            def run(self):
                while self.again(1):
                    pass
                self.again(0)

    env, seen = simlab.env(Whisper), set()
    for answers in [0], [1, 1, 0]:
        env.reset(seed=1)
        for answer in answers:
            env.step(answer)
        seen.add(tuple(env.observe("seat_1")["observation"]))
    assert len(seen) == 1
