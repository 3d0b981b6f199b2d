"""Lists the moves of one decision, and reads the one that a person types."""

import re
from collections.abc import Sequence

from simlab.inputs.names import nearest, normalise, quote
from simlab.kit.game import Game
from simlab.kit.views import option_names
from simlab.report import words
from simlab.telling.names import built_in_board
from simlab.terminal.conversation import Paragraph
from simlab.terminal.output import width

COMMANDS = {
    "help": "shows this",
    "hint": "plays each move out, and ranks them",
    "look": "draws the table again",
    "undo": "takes back your last move",
    "quit": "leaves the game",
}


class MoveMenu:
    def __init__(
        self, code: type[Game], game: Game, decision: str, seat: int, legal: Sequence[bool]
    ) -> None:
        self._view, self._decision, self._legal = game.View(game, seat), decision, legal
        self._board, _ = built_in_board(code)
        self.names = option_names(game, decision, seat)
        self._are_seats = game._setting.declared.decisions[decision].kind == "one_seat"
        self._are_numbers = self._are_seats or any(n.lstrip("-").isdecimal() for n in self.names)

    def question(self) -> list[Paragraph]:
        question = self._board and self._board.QUESTIONS.get(self._decision)
        return self.after(question or f"{words.capital(self._decision.replace('_', ' '))}?")

    def help(self) -> list[Paragraph]:
        how = "its number" if self._are_numbers else "its name, the start of it, or its number"
        return [*self.after(f"Type a move as {how}:"), [*map(list, COMMANDS.items())]]

    def after(self, lead: str) -> list[Paragraph]:
        """Lists the legal moves after this text, on the same line if they fit."""
        items = [self._item(at) for at, is_legal in enumerate(self._legal) if is_legal]
        items = sorted(items) if self._are_seats else items
        if len(line := "  ".join([lead, *items])) <= width():
            return [line]
        across = max(width() // (max(map(len, items)) + 2), 1)
        across = 3 if len(items) == 9 <= 3 * across else across  # as on a small board
        items += [""] * (-len(items) % across)
        return [lead, [items[at : at + across] for at in range(0, len(items), across)]]

    def _item(self, option: int) -> str:
        name = self.names[option]
        return name if self._are_numbers else f"[{option + 1}] {name}"

    def read(self, typed: str) -> int | str:
        """Returns an option, a command, or what is wrong. A move beats a command without a /."""
        text = normalise(typed)
        text = f"seat_{text}" if self._are_seats and text.isdecimal() else text
        found = [at for at, n in enumerate(self.names) if normalise(n) == text or n == typed]
        if not found and (text in COMMANDS or text == "?"):
            return "help" if text == "?" else text
        found = found or self._abbreviated(text)
        allowed = [at for at in found if self._legal[at]]
        if len(allowed) == 1:
            return allowed[0]
        commands = [name for name in COMMANDS if text and name.startswith(text.lstrip("/"))]
        meant = [self._item(at) for at in allowed] if found else commands
        if len(meant) > 1:
            return f"{quote(typed)} could be {words.listing(meant, 'or')}."
        if len(found) > 1:
            return f"The rules allow no move like {quote(typed)} now."
        if found:
            why = self._board and self._board.why_not(self._view, self._decision, found[0])
            return why or f"The rules do not allow {self.names[found[0]]} now."
        if commands:
            return commands[0]
        if not typed:
            return ""
        near = nearest(typed, [*self.names, *COMMANDS])
        return f"{quote(typed)} is no move." + (f" Did you mean {near}?" if near else "")

    def _abbreviated(self, text: str) -> list[int]:
        """The options that have this number, or whose words start like this."""
        names = [normalise(name) for name in self.names]
        if number := re.fullmatch(r"\[?([0-9]{1,3})]?", text):
            # 10 is the tenth move, and also the start of "10 of hearts".
            return [
                at
                for at, name in enumerate(names)
                if (at + 1 == int(number[1]) and not self._are_numbers)
                or name.startswith(f"{text}_")
            ]
        start = re.compile("[^_]*_(?:.*_)?".join(map(re.escape, text.split("_")[:8])))
        return [at for at, name in enumerate(names) if text and start.match(name)]
