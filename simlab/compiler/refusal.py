"""The exception by which the compiler says why it does not compile some code."""

from typing import Literal

from simlab.errors import Place


class Refusal(Exception):
    """Raised for code that does not compile. Unless it `is_mistake`, that code runs as Python.

    For a mistake, `runs_as_python` says what would run if the user asked for Python: a strategy,
    a game too, or neither.
    """

    def __init__(
        self,
        reason: str,
        is_mistake: bool = False,
        runs_as_python: Literal["strategy", "both", "neither"] = "strategy",
    ) -> None:
        super().__init__(reason)
        self.is_mistake, self.runs_as_python = is_mistake, runs_as_python
        self.place: Place | None = None


def lasting_change(what: str = "something") -> Refusal:
    problem = f"it changes {what} from outside the function, and nothing may be kept between calls"
    return Refusal(problem, is_mistake=True)
