"""`simlab play`: a person against bots."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simlab.advice.coach import Coach, OptionValues
from simlab.engine import in_python
from simlab.engine.match import Match
from simlab.engine.playthrough import Playthrough
from simlab.engine.search.player import Bots
from simlab.errors import GameError
from simlab.inputs.names import nearest, normalise, quote
from simlab.kit.views import option_names
from simlab.learn.players import Learner
from simlab.report import words
from simlab.telling.names import built_in_board, seats_in_words, verdict_of
from simlab.telling.narrator import Narrator
from simlab.terminal import board
from simlab.terminal.conversation import Conversation, Paragraph, UserQuit, with_you
from simlab.terminal.output import width
from simlab.terminal.play_setup import PlaySetup

_COMMANDS = {
    "help": "shows this",
    "hint": "plays each move out, and ranks them",
    "look": "draws the table again",
    "undo": "takes back your last move",
    "quit": "leaves the game",
}
_LEAST_COST, _MOST_HINTS, _MOST_REGRETS = 0.005, 6, 3


class _Undone(Exception):
    """The game starts again, and goes through the person's answers that are left."""


@dataclass
class _Answer:
    option: Any
    is_typed: bool = False
    cost: float = 0.0
    regret: str = ""


def play(setup: PlaySetup, coaching: bool) -> None:
    with Conversation() as talk, suppress(UserQuit):
        talk.runner.take_over()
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
    """Now, rather than at a rival's first move."""
    for part in (part for player in match.lineup for part in player.parts):
        if isinstance(part.strategy, Learner):
            part.strategy.brain_for(in_python.setting_for(match), part.parameters)


def _opening(setup: PlaySetup) -> list[str]:
    match, game = setup.match, setup.match.game
    labels = {s + 1: p.label for s, p in enumerate(match.lineup) if s != setup.seat}
    rivals = words.listing(f"{label} in seat {seat}" for seat, label in labels.items())
    rivals = rivals if len({*labels.values()}) > 1 else "".join({*labels.values()})
    side = next(side for side in match.sides if setup.seat in side)
    partners = [seat for seat in side if seat != setup.seat]
    company = f" of {match.players}, {'with' if partners else 'against'} {rivals}" * bool(labels)
    summary = (game.code.__doc__ or "").strip().partition("\n")[0]
    return [
        f"{game.title}, seed {match.seed}",
        *[summary] * bool(summary),
        f"You are seat {setup.seat + 1}{company}.",
        *[f"You play together with {seats_in_words(partners).lower()}."] * bool(partners),
        f"Type a move, or {words.listing(_COMMANDS, 'or')}.",
    ]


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

    def __init__(self, session: _Session, game: Any, decision: str, legal: Sequence[bool]) -> None:
        self._session, self._talk, self._game = session, session.talk, game
        self._decision, self._legal = decision, legal
        self._are_seats = game._setting.declared.decisions[decision].kind == "one_seat"
        self._names: tuple[str, ...] = option_names(game, decision, session.seat)
        self._view, self._code = game.View(game, session.seat), session.match.game.code
        self._own = built_in_board(self._code)[0]
        self._are_numbers = any(name.lstrip("-").isdecimal() for name in self._names)
        self._are_numbers |= self._are_seats

    def answer(self) -> _Answer:
        if sum(self._legal) == 1:
            self._talk.say(["  You have only one move, which is made for you."])
            return _Answer(self._legal.index(True))
        self._look(is_wanted=False)
        while True:
            typed = self._talk.ask(self._decision)
            if isinstance(meant := self._read(typed), int):
                return self._coached(meant)
            if meant in _COMMANDS:
                getattr(self, f"_{meant}")()
            else:
                self._talk.say(self._menu(f"{meant} Type help, or choose from".lstrip()))

    def _menu(self, lead: str) -> list[Paragraph]:
        """The legal moves, on the same line if they fit."""
        items = [self._item(at) for at, is_legal in enumerate(self._legal) if is_legal]
        items = sorted(items) if self._are_seats else items
        if len(line := "  ".join([lead, *items])) <= width():
            return [line]
        across = max(width() // (max(map(len, items)) + 2), 1)
        across = 3 if len(items) == 9 <= 3 * across else across  # as on a small board
        items += [""] * (-len(items) % across)
        return [lead, [items[at : at + across] for at in range(0, len(items), across)]]

    def _item(self, option: int) -> str:
        name = self._names[option]
        return name if self._are_numbers else f"[{option + 1}] {name}"

    def _read(self, typed: str) -> int | str:
        """An option, a command, or what is wrong. A move wins over a command, unless after a /."""
        text, names = normalise(typed), [normalise(name) for name in self._names]
        text = f"seat_{text}" if self._are_seats and text.isdecimal() else text
        found = [at for at, name in enumerate(names) if name == text or typed == self._names[at]]
        if not found and (text in _COMMANDS or text == "?"):
            return "help" if text == "?" else text
        if not found and (number := re.fullmatch(r"\[?([0-9]{1,3})]?", text)):
            # 10 is the tenth move, and also the start of "10 of hearts".
            found = [
                at
                for at, name in enumerate(names)
                if (at + 1 == int(number[1]) and not self._are_numbers)
                or name.startswith(f"{text}_")
            ]
        elif not found and text:
            start = re.compile("[^_]*_(?:.*_)?".join(map(re.escape, text.split("_")[:8])))
            found = [at for at, name in enumerate(names) if start.match(name)]
        allowed = [at for at in found if self._legal[at]]
        if len(allowed) == 1:
            return allowed[0]
        commands = [name for name in _COMMANDS if text and name.startswith(text.lstrip("/"))]
        if len(meant := [self._item(at) for at in allowed] or (not found) * commands) > 1:
            return f"{quote(typed)} could be {words.listing(meant, 'or')}."
        if len(found) > 1:
            return f"The rules allow no move like {quote(typed)} now."
        if found:
            why = self._own and self._own.why_not(self._view, self._decision, found[0])
            return why or f"The rules do not allow {self._names[found[0]]} now."
        if commands:
            return commands[0]
        near = nearest(typed, [*self._names, *_COMMANDS])
        return f"{quote(typed)} is no move.{f' Did you mean {near}?' * bool(near)}" * bool(typed)

    def _look(self, is_wanted: bool = True) -> None:
        table = board.draw(self._view, self._code)
        question = getattr(self._own, "QUESTIONS", {}).get(self._decision)
        question = question or f"{words.capital(self._decision.replace('_', ' '))}?"
        is_new, self._session.drawn = is_wanted or table != self._session.drawn, table
        self._talk.say([*["", *table, ""] * is_new, *self._menu(question)])

    def _help(self) -> None:
        how = "its number" if self._are_numbers else "its name, the start of it, or its number"
        self._talk.say([*self._menu(f"Type a move as {how}:"), [*map(list, _COMMANDS.items())]])

    def _quit(self) -> None:
        raise UserQuit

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
            rows.append([self._names[option], worth, "too close to call" if is_close else ""])
        rest = len(worths.options) - _MOST_HINTS
        self._talk.say(
            [
                rows[: _MOST_HINTS + 1],
                *[f"  and {words.count(rest, 'more move')}"] * (rest > 0),
                f"  That is if you then play as {match.lineup[self._session.seat].label}.",
            ]
        )

    def _coached(self, option: int) -> _Answer:
        worths = self._worths if self._session.coaching else None
        if not worths or (cost := worths.cost_of(option)) < _LEAST_COST:
            return _Answer(option, is_typed=True)
        game, session = self._session.match.game, self._session
        amount = f"{words.number(round(cost, 2))} in score"
        amount = amount if game.objective == "score" else f"{words.points(cost)} of win share"
        chosen, best = self._names[option], self._names[worths.options[0]]
        self._talk.say([f"  Coach: that costs {amount}. Better: {best}."])
        if self._game._setting.declared.round_is == "end_round":
            when = f"{words.capital(game.round_name)} {self._game._rounds + 1}"
        else:
            when = f"Move {sum(answer.is_typed for answer in session.answers) + 1}"
        regret = f"{when}, {self._decision}: {chosen} rather than {best} cost {amount}."
        return _Answer(option, True, cost, regret)
