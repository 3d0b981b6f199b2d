"""A built-in strategy's name means what it meant in the release."""

import pytest

from simlab.engine.in_python import by_strategies, new_game
from simlab.kit.declared import built_in_for
from tests.engine.support import FASHION, MISS_MAGIX, match_of, player
from tests.released import ratings

ODD = {
    MISS_MAGIX: {"deck": (9, 2, 5), "display": 6, "die": (1, 1, 2), "prize": "one"},
    FASHION: {"deck": (20, 8, 8, 4, 0), "months": 6, "points": (3, 3), "deadline": "own_turn"},
}


@pytest.mark.parametrize(
    ("game", "decision", "name", "parameters"),
    [
        (MISS_MAGIX, "choose", "for_the_lead", {"spite": 2.5, "power": 0.7}),
        (MISS_MAGIX, "choose", "learner", {"prior": 0.3}),
        (FASHION, "play", "hoard", {}),
        (FASHION, "play", "tactical", {"spite": 0.58, "price": 0.9, "reserve": 0.27}),
        (FASHION, "lock", "margin", {"lead": 0.5, "by": 5}),
    ],
)
def test_it_rates_every_legal_option_as_it_did(game, decision, name, parameters):
    now, then, found = built_in_for(game.code, decision)[name], getattr(ratings, name), []

    def answer(played, asked, seat, legal):
        view = played.View(played, seat)
        options = [()] if asked == "lock" else [(c,) for c, allowed in enumerate(legal) if allowed]
        for option in options if asked == decision else ():
            for given in {}, parameters:
                found.append(float(now(view, *option, **given)))
                assert found[-1] == pytest.approx(float(then(view, *option, **given)), abs=1e-9)
        return by_strategies(match, 0)(played, asked, seat, legal)

    for players in game.players:
        for deal, rules in enumerate([{}, ODD[game]] * 2):
            lineup = [player(game, *["random"] * len(game.decisions))] * players
            match = match_of(game, lineup, rules)
            new_game(match, deal, 0, answer).run()
    assert len(found) > 400 and len(set(found)) > 1
