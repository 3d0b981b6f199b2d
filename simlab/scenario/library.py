"""The games and strategies that one scenario can name."""

import copy

from simlab.engine.fresh_data import renew, renew_game
from simlab.inputs.names import match, nearest, normalise, one_of
from simlab.inputs.problems import Invalid, invalid
from simlab.kit import registry
from simlab.kit.declared import built_in_for, decisions_called, name_of
from simlab.kit.description import Description, describe
from simlab.kit.registry import Definitions
from simlab.kit.strategy import Strategy
from simlab.learn.players import Learner, learners_for


def find_game(name: object, plugged_in: Definitions) -> Description:
    """Look for a game in the plug-ins, then in the running program, then among the built-ins."""
    games = {name_of(game): game for game in [*registry.defined.games, *plugged_in.games]}
    games = {key: each.code for key, each in registry.built_in_games.items()} | games
    if isinstance(name, type):
        return describe(name)
    if isinstance(name, str) and not match(name, games):
        # The class's own spelling: NoThanks for no_thanks.
        found = match(name, {game.__name__ for game in games.values()})
        name = next((key for key, game in games.items() if game.__name__ == found), name)
    try:
        return describe(games[one_of(name, games, "game")])
    except Invalid as error:
        if isinstance(name, str) and nearest(name, games):
            raise
        raise invalid(f"{error} A game of your own needs its file under `plugins`.") from None


class Library:
    """The strategies that a scenario can name for one game, by decision."""

    def __init__(self, game: Description, plugged_in: Definitions | None = None) -> None:
        self.game, self.plugged_in = game, plugged_in or Definitions()
        renew_game(game)
        own = [*registry.defined.strategies, *self.plugged_in.strategies]
        self._by_decision = {
            decision: self.built_in(decision) | {s.name: s for s in own if self.suits(s, decision)}
            for decision in game.decisions
        }
        self._versions: dict[Strategy, str] = {}
        self.experts: dict[tuple[str, str], Learner] = {}  # by decision and base

    def of(self, decision: str) -> dict[str, Strategy]:
        return self._by_decision[decision]

    def built_in(self, decision: str) -> dict[str, Strategy]:
        learners = learners_for(getattr(self.game.code, decision))
        return built_in_for(self.game.code, decision) | learners

    def suits(self, strategy: Strategy, decision: str) -> bool:
        """A file that is run twice makes two classes, so decisions count by their names."""
        return repr(strategy.decision) in map(repr, decisions_called(self.game.code, decision))

    def built_ins(self) -> "Library":
        """The same library without the user's strategies, which may hide built-in names."""
        library = copy.copy(self)
        library.experts = {}
        library._by_decision = {decision: self.built_in(decision) for decision in self._by_decision}
        return library

    def version(self, strategy: Strategy) -> str:
        if strategy not in self._versions:
            strategy.refuse_if_wrapped()
            renew(dependencies := strategy.dependencies())
            self._versions[strategy] = dependencies.fingerprint
        return self._versions[strategy]

    def spelling(self, key: str) -> str:
        """A normalised key as the strategies in use spell it."""
        names = (name for strategy in self._versions for name in strategy.parameters)
        return next((name for name in names if normalise(name) == key), key)
