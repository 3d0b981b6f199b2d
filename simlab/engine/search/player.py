"""The `rollout` player: it plays out each move, and overrules its base only on evidence."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from simlab.compiler import limits
from simlab.engine import in_python
from simlab.engine.match import Match, Part, Player
from simlab.engine.playthrough import Playthrough
from simlab.engine.search.replayer import Replayer
from simlab.engine.search.samples import Samples
from simlab.engine.seat_record import Entry, Recorder
from simlab.engine.single_move import OneMove
from simlab.engine.thread_state import ThreadState
from simlab.kit.declared import number_of
from simlab.kit.game import Game

_USUAL_CARD_WORK = 1.5  # pile actions in a typical play-out
_CLEARLY_BEHIND = 3.0  # standard errors
_RISK = 0.05  # the chance that some move seems better than the base's when none is
# In win share. Against gains of about this size, a noisy lead is more likely to be luck.
_USUAL_GAIN, _MOST_ERRORS = 0.012, 3.5


def replayer_for(runner: ThreadState, match: Match) -> Replayer:
    match = replace(match, roles=(0,) * match.players, rotate=False, follows_race=False)
    return runner.kept(Replayer, match, lambda: Replayer(runner, match))


class Bots:
    """Answers for a match's players in one game. Their `recorders` must witness that game."""

    def __init__(self, runner: ThreadState, match: Match, rotation: int) -> None:
        self._runner, self._match = runner, match
        self._players = [match.lineup[index] for index in match.seatings[rotation]]
        self.recorders = {s: Recorder(s) for s, player in enumerate(self._players) if player.budget}
        self._samples: dict[int, Samples] = {}
        self.searches = self.searches_without_samples = 0

    def answer(self, playthrough: Playthrough) -> int:
        assert playthrough.question
        (decision, seat, legal), game = playthrough.question, playthrough.game
        player, number = self._players[seat], number_of(type(game), decision)
        part, asked = player.parts[number], (game, decision, seat, legal)
        if not player.budget and (compiled := self._compiled()):
            index = self._match.player_at(seat, playthrough.rotation)
            if (move := compiled.of(index, *asked)) is not None:
                return move
        with in_python.blaming(self._match, game):
            move, legal = in_python.move_by(part, *asked), in_python.allowed(part, *asked)
            if (
                not player.budget
                or sum(legal) == 1
                or in_python.makes_a_mistake(part, game, decision, seat)
            ):
                return move
            chances = _chances_of(part, game, decision, seat, legal)
        question = seat, number, game._times_asked[decision, seat]
        seeds = self._match.seed, playthrough.deal, playthrough.rotation, *question
        record, random = self.recorders[seat].record, np.random.default_rng(seeds)
        with limits.unwatched():
            return self.search(seat, record, int(move), chances, random)

    def search(
        self,
        seat: int,
        record: Sequence[Entry],
        move: int,
        chances: dict[int, float],
        random: np.random.Generator,
    ) -> int:
        """Picks a move. `move` is the base's, and `chances` has its chance of each option."""
        player = self._players[seat]
        if seat not in self._samples:
            # It knows nothing of its rivals, so it imagines its base at every seat.
            base = Player("base", tuple(replace(part, mistakes=0.0) for part in player.parts))
            rival = Player("base", tuple(replace(part, never=None) for part in base.parts))
            side = next(each for each in self._match.sides if seat in each)
            alike = [s for s in side if self._players[s] is player]  # they keep to its `never`
            own = (
                base if s in alike or not base.has_never else rival
                for s in range(self._match.players)
            )
            imagined = replace(self._match, lineup=tuple(own))
            self._samples[seat] = Samples(replayer_for(self._runner, imagined), seat, player.budget)
        self.searches += 1
        if not self._samples[seat].catch_up(record, random):
            self.searches_without_samples += 1
            return move
        by_score = self._match.game.objective == "score"
        return best_move(self._samples[seat], move, chances, player.budget, by_score, random)

    def _compiled(self) -> OneMove | None:
        """Compiles the rivals' moves, which as Python would take longer than the search."""
        if not self.recorders:
            return None

        def one_move() -> OneMove | None:
            lineup = tuple(replace(player, budget=0) for player in self._match.lineup)
            compiled = self._runner.compiled_match(
                replace(self._match, lineup=lineup, follows_race=False)
            )
            return OneMove(compiled) if compiled else None

        return self._runner.kept(OneMove, self._match, one_move)


def _chances_of(
    part: Part, game: Game, decision: str, seat: int, legal: Sequence[bool]
) -> dict[int, float]:
    weights = in_python.weights_by(part, game, decision, seat, legal)
    return {option: weights[option] for option in np.flatnonzero(legal).tolist()}


class _Results:
    """Sums by option and sample. A sample's games share its luck, so it counts as one draw."""

    def __init__(self, options: Sequence[int], samples: int, by_score: bool) -> None:
        self.sums = {option: np.zeros(samples) for option in options}
        self._games, self._by_score = np.zeros(samples), by_score
        self.scale = 1.0  # twice a result's standard deviation, which is 1 for a coin toss

    def add(self, options: Sequence[int], worths: np.ndarray, samples: np.ndarray) -> None:
        if self._by_score and not self._games.any():
            self.scale = 2 * float(worths.std())
        self._games += np.bincount(samples, minlength=len(self._games))
        for option, own in zip(options, worths, strict=True):
            self.sums[option] += np.bincount(samples, own, len(self._games))

    def lead(self, option: int, other: int) -> tuple[float, float]:
        """The option's mean lead and its standard error, which is padded for small samples."""
        gaps, games = self.sums[option] - self.sums[other], self._games.sum()
        lead = gaps.sum() / games
        return lead, (np.square(gaps - lead * self._games).sum() + self.scale**2 / 2) ** 0.5 / games


def _price_of_a_game(samples: Samples) -> float:
    """A game that moves many cards counts as several, so a budget buys about equal time."""
    return max(samples.card_work_of_a_game / _USUAL_CARD_WORK, 1)


def best_move(
    samples: Samples,
    move: int,
    chances: dict[int, float],
    budget: int,
    by_score: bool,
    random: np.random.Generator,
) -> int:
    """Successive halving: each stage spends an equal budget, then drops the worse half."""
    options = [move, *random.permutation([each for each in chances if each != move]).tolist()]
    results = _Results(options, samples.count, by_score)
    left = float(budget)
    for stages in range((len(options) - 1).bit_length() + 2, 0, -1):
        games = left / (_price_of_a_game(samples) * stages * len(options))
        worths, numbers = samples.worths(options, int(games) or 1)
        results.add(options, worths, numbers)
        left -= _price_of_a_game(samples) * worths.size
        options.sort(key=lambda option: -results.sums[option].sum())
        leads = {option: results.lead(options[0], option) for option in options}
        close = [
            option for option, (lead, error) in leads.items() if lead <= _CLEARLY_BEHIND * error
        ]
        better = close[: max((len(options) + 1) // 2, 2)]
        options = [option for option in close if option in better or option == move]
        if len(options) == 1 or left <= 0:
            break
    errors = NormalDist().inv_cdf(1 - _RISK / (len(chances) - 1))
    for option in options if move in options else ():
        lead, error = results.lead(option, move)
        needed = max(errors, min(error / (_USUAL_GAIN * results.scale or 1), _MOST_ERRORS))
        # A move that the base makes at least as often needs no evidence.
        if chances[option] >= chances[move] or lead > needed * error:
            return option
    return options[0]
