"""`simlab play`: a person against bots."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from simlab.advice.coach import Coach, OptionValues
from simlab.engine import in_python
from simlab.engine.match import Match
from simlab.engine.playthrough import Playthrough
from simlab.engine.search.player import Bots
from simlab.errors import GameError
from simlab.kit.game import Game
from simlab.learn.players import Learner
from simlab.report import words
from simlab.telling.names import rivals_in_words, seats_in_words, verdict_of
from simlab.telling.narrator import Narrator
from simlab.terminal import board
from simlab.terminal.conversation import Conversation, Paragraph, UserQuit, with_you
from simlab.terminal.move_menu import COMMANDS, MoveMenu
from simlab.terminal.play_setup import PlaySetup

_LEAST_COST, _MOST_HINTS, _MOST_REGRETS = 0.005, 6, 3


class _Undone(Exception):
    """The game starts again, and goes through the person's answers that are left."""


@dataclass
class _Answer:
    option: int
    is_typed: bool = False
    cost: float = 0.0
    regret: str = ""


def play(setup: PlaySetup, coaching: bool) -> None:
    with Conversation() as talk, suppress(UserQuit):
        talk.runner.attach_to_this_thread()
        talk.say(_opening(setup))
        _train(setup.match)
        answers: list[_Answer] = []
        while True:
            session = _Session(talk, setup, answers, coaching)
            try:
                session.play()
            except _Undone:
                continue
            except UserQuit:
                talk.say(["You leave the game unfinished."])
            return talk.say(_regrets(answers) if session.coaching else [])


def _train(match: Match) -> None:
    """Trains the learned rivals now, rather than at their first move."""
    for part in (part for player in match.lineup for part in player.parts):
        if isinstance(part.strategy, Learner):
            part.strategy.brain_for(in_python.setting_for(match), part.parameters)


def _opening(setup: PlaySetup) -> list[str]:
    match, game = setup.match, setup.match.game
    side = next(side for side in match.sides if setup.seat in side)
    partners = [seat for seat in side if seat != setup.seat]
    rivals = rivals_in_words(match.lineup, setup.seat)
    company = f" of {match.players}, {'with' if partners else 'against'} {rivals}" if rivals else ""
    lines = [f"{game.title}, seed {match.seed}"]
    if summary := (game.code.__doc__ or "").strip().partition("\n")[0]:
        lines.append(summary)
    lines.append(f"You are seat {setup.seat + 1}{company}.")
    if partners:
        lines.append(f"You play together with {seats_in_words(partners).lower()}.")
    return [*lines, f"Type a move, or {words.listing(COMMANDS, 'or')}."]


def _regrets(answers: list[_Answer]) -> list[str]:
    worst = sorted((each for each in answers if each.cost), key=lambda each: -each.cost)
    if not worst:
        return ["", "Coach: none of your moves clearly cost anything."]
    return ["", "Coach: these cost most.", *(f"  {each.regret}" for each in worst[:_MOST_REGRETS])]


class _Session:
    """One run of the rules, from the deal."""

    def __init__(
        self, talk: Conversation, setup: PlaySetup, answers: list[_Answer], coaching: bool
    ) -> None:
        self.talk, self.match, self.seat = talk, setup.match, setup.seat
        self.coach, self.coaching = Coach(talk.runner, self.match, self.seat), coaching
        self.answers = answers
        self.drawn: list[Paragraph] = []
        self._narrator = Narrator(self.match.game, self.seat)

    def play(self) -> None:
        bots, earlier = Bots(self.talk.runner, self.match, 0), list(self.answers)
        witnesses = [self._narrator, self.coach.recorder, *bots.recorders.values()]
        is_told = not earlier  # after an undo, the news has been told already
        with Playthrough(self.match, witnesses=witnesses).start() as playthrough:
            game = playthrough.game
            while question := playthrough.question:
                if question.seat != self.seat:
                    playthrough.answer(bots.answer(playthrough))
                    continue
                if not self.answers:
                    self._narrator.skip_the_deal(game)
                news = with_you(self._narrator.news(game), self.seat)
                if earlier:
                    playthrough.answer(earlier.pop(0).option)
                    continue
                self.talk.say(news if is_told else [])
                self.answers.append(_Turn(self, game, question.decision, question.legal).answer())
                is_told = True
                playthrough.answer(self.answers[-1].option)
        assert playthrough.ended
        news = with_you(self._narrator.news(game, is_over=True), self.seat)
        names = ["you" if s == self.seat else p.label for s, p in enumerate(self.match.lineup)]
        rows = [[f"Seat {s + 1}", names[s], f"{game.score[s]:d}"] for s in game.seats]
        self.talk.say(
            [*news, "", f"{verdict_of(playthrough.ended, self.seat)} Final scores:", rows]
        )


class _Turn:
    """One decision of the person's."""

    def __init__(self, session: _Session, game: Game, decision: str, legal: Sequence[bool]) -> None:
        self._session, self._talk, self._game = session, session.talk, game
        self._decision, self._legal = decision, legal
        self._menu = MoveMenu(session.match.game.code, game, decision, session.seat, legal)

    def answer(self) -> _Answer:
        if sum(self._legal) == 1:
            self._talk.say(["  You have only one move, which is made for you."])
            return _Answer(self._legal.index(True))
        self._look(is_wanted=False)
        while not isinstance(meant := self._menu.read(self._talk.ask(self._decision)), int):
            match meant:
                case "help":
                    self._talk.say(self._menu.help())
                case "hint":
                    self._hint()
                case "look":
                    self._look()
                case "undo":
                    self._undo()
                case "quit":
                    raise UserQuit
                case problem:
                    lead = f"{problem} Type help, or choose from".lstrip()
                    self._talk.say(self._menu.after(lead))
        return self._coached(meant)

    def _look(self, is_wanted: bool = True) -> None:
        """Draws the table, unless it is unchanged and not asked for, and lists the moves."""
        session = self._session
        table = board.draw(self._game.View(self._game, session.seat), session.match.game.code)
        if is_wanted or table != session.drawn:
            self._talk.say(["", *table, ""])
        session.drawn = table
        self._talk.say(self._menu.question())

    def _undo(self) -> None:
        answers = self._session.answers
        typed = [at for at, answer in enumerate(answers) if answer.is_typed]
        if not typed:
            return self._talk.say(["You have made no move yet."])
        del answers[typed[-1] :]
        self._talk.say(["Your last move is taken back."])
        raise _Undone

    @cached_property
    def _worths(self) -> OptionValues | None:
        try:
            return self._session.coach.worths(self._legal)
        except GameError as error:
            self._talk.say([f"There is no advice: {error}"])
            self._session.coaching = False
            return None

    def _hint(self) -> None:
        if not (worths := self._worths):
            return
        match = self._session.match
        is_score = match.game.objective == "score"
        rows = [["Move", "Score" if is_score else "Win share", ""]]
        for option, mean in zip(worths.options, worths.samples.mean(axis=1), strict=True):
            is_close = len(rows) > 1 and not worths.cost_of(option)
            worth = words.number(round(mean, 2)) if is_score else words.percent(mean)
            rows.append([self._menu.names[option], worth, "too close to call" if is_close else ""])
        self._talk.say([rows[: _MOST_HINTS + 1]])
        if (rest := len(worths.options) - _MOST_HINTS) > 0:
            self._talk.say([f"  and {words.count(rest, 'more move')}"])
        self._talk.say([f"  That is if you then play as {match.lineup[self._session.seat].label}."])

    def _coached(self, option: int) -> _Answer:
        worths = self._worths if self._session.coaching else None
        if not worths or (cost := worths.cost_of(option)) < _LEAST_COST:
            return _Answer(option, is_typed=True)
        game, session = self._session.match.game, self._session
        amount = f"{words.number(round(cost, 2))} in score"
        amount = amount if game.objective == "score" else f"{words.points(cost)} of win share"
        chosen, best = self._menu.names[option], self._menu.names[worths.options[0]]
        self._talk.say([f"  Coach: that costs {amount}. Better: {best}."])
        if self._game._setting.declared.round_is == "end_round":
            when = f"{words.capital(game.round_name)} {self._game._rounds + 1}"
        else:
            when = f"Move {sum(answer.is_typed for answer in session.answers) + 1}"
        regret = f"{when}, {self._decision}: {chosen} rather than {best} cost {amount}."
        return _Answer(option, True, cost, regret)
