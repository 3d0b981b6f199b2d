"""`simlab advise --follow`: keeps up with a game at a real table.

The game is its setup and the lines that were typed. After each line it is played anew.
"""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import dropwhile, zip_longest
from pathlib import Path

from ruamel.yaml import YAML

from simlab.advice import advice_on, prepare
from simlab.advice.answer import Advice
from simlab.advice.entries import Entries, NeedsInput
from simlab.advice.request import Setup, override, read_request, read_setup
from simlab.engine.in_python import Finished
from simlab.engine.match import Match
from simlab.engine.playthrough import Playthrough
from simlab.errors import InputError
from simlab.files import write_atomically
from simlab.inputs import values
from simlab.inputs.names import match, quote
from simlab.inputs.problems import Invalid, invalid, under
from simlab.kit.description import EXPERT
from simlab.kit.game import Game
from simlab.kit.registry import Definitions
from simlab.report import words
from simlab.scenario.document import Document, read_document
from simlab.scenario.planning import read_game
from simlab.telling.names import verdict_of
from simlab.telling.narrator import Narrator
from simlab.terminal import board
from simlab.terminal.conversation import Conversation, Paragraph, UserQuit, with_you

_COMMANDS = [
    ["ok", "in place of your own move, if you made the one that was advised"],
    ["more", "shows the advice in full"],
    ["look", "draws the table"],
    ["undo", "takes back the last line"],
    ["write [FILE]", "writes a position file, on your turn"],
    ["quit", "leaves; the same command goes on from here"],
]
_EFFORT = 0.3  # of that for a position file


@dataclass(frozen=True)
class _State:
    game: Game
    story: list[str]
    waiting: NeedsInput | None
    ended: Finished | None


def follow(name: str, overrides: Mapping[str, object], fresh: bool) -> None:
    with Conversation() as talk, suppress(UserQuit):
        try:
            follower = _Follower(talk, name, overrides, fresh)
        except Invalid as error:
            raise Document({}).error(error.problems) from None
        follower.run()


def _as_yaml(data: Mapping[str, object]) -> bytes:
    text, yaml = io.BytesIO(), YAML()
    yaml.default_flow_style = None
    yaml.dump(dict(data), text)
    return text.getvalue()


class _Follower:
    def __init__(
        self, talk: Conversation, name: str, given: Mapping[str, object], fresh: bool
    ) -> None:
        self._talk, self._game = talk, read_game(name, Definitions())
        extras = self._game.extras
        if not (extras.following and extras.position):
            raise invalid("--follow is for the built-in games.")
        self._module, self._position_of = extras.following(), extras.position().position_of
        self._file = Path(f"{self._game.name}.game.yaml")
        self._advice: Advice | None = None
        self._advised_on: dict[str, object] | None = None
        self._lines: list[str] = []
        if fresh or not self._file.exists() or not self._resume(given):
            self._lines = []
            self._set_up({"game": self._game.name}, given)
            talk.say([f"{self._game.title}. The game is kept in {self._file}. Type help for help."])
        self._state = self._played(self._lines)
        prepare(self._setup, self._seat, talk.runner)  # now, rather than while the others wait

    def _resume(self, given: Mapping[str, object]) -> bool:
        again = "To start another game, add --fresh."
        try:
            saved = read_document(self._file, "game").data
            self._lines = [values.text(line) for line in saved.pop("entries", None) or []]
            self._set_up(saved, {})
            if not self._played(self._lines).waiting:
                return False
        except (Invalid, InputError) as error:
            raise InputError(f"cannot go on from {self._file}: {error} {again}") from None
        before = self._setup.players, self._seat, self._setup.rules
        self._set_up(saved, given)
        if before != (self._setup.players, self._seat, self._setup.rules):
            what = "other players, another seat or other rules"
            raise InputError(f"{self._file} holds an unfinished game with {what}. {again}")
        self._talk.say([f"Going on with the game in {self._file}. {again}"])
        return True

    def _set_up(self, data: Mapping[str, object], given: Mapping[str, object]) -> None:
        """Reads the game's setup, and asks for the players and the seat if they are missing."""
        game = self._game
        document = Document({"game": game.name, "rivals": EXPERT, "me": EXPERT} | dict(data))
        override(document, given)
        for key in "players", "seat":
            least, most = (1, self._setup.players) if key == "seat" else (2, game.players[-1])
            while not match(key, document.data):
                with self._explaining_mistakes():
                    prompt = "players" if key == "players" else "your seat"
                    typed = self._talk.ask(f"{prompt} ({least} to {most})")
                    if typed.lower() == "quit":
                        raise UserQuit
                    document.data[key] = values.whole(typed, least, most)
            self._setup: Setup = read_setup(document, ("seat",))
        self._seat = under("seat", values.whole, document.data["seat"], 1, self._setup.players) - 1
        self._setup.lineup(self._seat)
        self._setup_keys = document.data | {"players": self._setup.players, "seat": self._seat + 1}

    @contextmanager
    def _explaining_mistakes(self) -> Iterator[None]:
        try:
            yield
        except Invalid as error:
            self._talk.say([f"{words.capital(str(error))} Nothing was entered."])

    def _played(self, lines: list[str]) -> _State:
        setup, narrator = self._setup, Narrator(self._game, self._seat)
        match = Match(self._game, setup.rules, setup.lineup(self._seat), (0,) * setup.players, 0)
        playthrough = Playthrough(match, witnesses=[narrator], code=self._module.Followed)
        game = playthrough.game
        entries = Entries(lines, self._module.CARD_NAMES)
        vars(game).update(_entries=entries, _me=self._seat)
        try:
            playthrough.start()
        except NeedsInput as waiting:
            return _State(game, narrator.news(game), waiting, None)
        entries.check_is_empty()
        return _State(game, narrator.news(game, is_over=True), None, playthrough.ended)

    def run(self) -> None:
        commands = {"help": self._help, "?": self._help, "more": self._more, "hint": self._more}
        commands |= {"look": self._look, "undo": self._undo, "u": self._undo, "quit": self._quit}
        self._tell(self._state.story[-8:])
        while True:
            waiting = self._state.waiting
            typed = self._talk.ask(waiting.prompt if waiting else "undo or quit")
            command, _, rest = typed.partition(" ")
            name = command.lower()
            with self._explaining_mistakes():
                if name == "write":
                    self._write(rest.strip())
                elif name in commands and not rest:
                    commands[name]()
                elif typed:
                    self._go_to([*self._lines, self._without_ok(typed)])

    def _go_to(self, lines: list[str]) -> None:
        told, state = self._state.story, self._played(lines)
        self._lines, self._state = lines, state
        try:
            write_atomically(self._file, _as_yaml(self._setup_keys | {"entries": lines}))
        except OSError as error:
            self._talk.say([f"The game could not be saved in {self._file}: {error.strerror}."])
        news = dropwhile(lambda pair: pair[0] == pair[1], zip_longest(told, state.story))
        self._tell([line for _, line in news if line is not None])

    def _tell(self, news: list[str]) -> None:
        game, waiting = self._state.game, self._state.waiting
        self._talk.say(with_you(news, self._seat))
        if ended := self._state.ended:
            ending = ["", f"{verdict_of(ended)} Final scores: {words.listing(game.score)}."]
            self._talk.say(with_you(ending, self._seat))
        elif waiting and waiting.position and waiting.position != self._advised_on:
            self._look()
            # The game itself knows more than a position file can say.
            position = self._position_of(game, self._seat)
            request = replace(read_request(self._position()), position=position)
            self._advice = found = advice_on(request, self._talk.runner, _EFFORT)
            is_open = found.moves["contender"].sum() > 1
            ok = [f'"ok" stands for: {found.moves["move"].iloc[0]}.'] if is_open else []
            self._talk.say([found.verdict, *ok, *found.remarks])
        elif waiting and waiting.explanation:
            self._talk.say([waiting.explanation])
        self._advised_on = waiting.position if waiting else None

    def _position(self) -> dict[str, object]:
        waiting = self._state.waiting
        if not waiting or not waiting.position:
            raise invalid("that is for your own turn.")
        return self._setup_keys | {key: v for key, v in waiting.position.items() if v is not None}

    def _without_ok(self, typed: str) -> str:
        before, *after = re.split(r"(?i)\bok\b", typed, maxsplit=1)
        if not after:
            return typed
        waiting = self._played([*self._lines, *filter(None, [before])]).waiting
        if self._advice and waiting and waiting.position and waiting.position == self._advised_on:
            entry = waiting.entry_for(self._advice.moves.iloc[0])
            if entry:
                return before + entry + after[0]
        raise invalid('"ok" stands for the move that was advised, and that is not the next entry.')

    def _help(self) -> None:
        self._talk.say(
            ["Type what happens, as much as you like on a line.", self._module.HELP + _COMMANDS]
        )

    def _more(self) -> None:
        self._position()
        assert self._advice
        self._talk.say([self._advice.rows(), *self._advice.rest(), *self._advice.assumptions])

    def _look(self) -> None:
        game = self._state.game
        table: list[Paragraph] = board.draw(game.View(game, self._seat), self._game.code)
        self._talk.say(["", *table, ""])

    def _undo(self) -> None:
        if not self._lines:
            raise invalid("nothing has been entered yet.")
        self._talk.say([f"Taken back: {quote(self._lines[-1])}."])
        self._go_to(self._lines[:-1])

    def _quit(self) -> None:
        raise UserQuit

    def _write(self, name: str) -> None:
        text, game = _as_yaml(self._position()), self._game
        usual = f"{game.name}_{game.round_name}_{self._state.game._rounds + 1}.yaml"
        try:
            with Path(name or usual).expanduser().open("xb") as file:
                file.write(text)
        except (OSError, ValueError, RuntimeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise invalid(f"cannot write {name or usual}: {reason}.") from None
        self._talk.say([f"Written. Try: simlab advise {name or usual}"])
