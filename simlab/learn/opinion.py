"""What a learner's `base` thinks of each option."""

from collections.abc import Callable, Sequence

from simlab.engine import in_python
from simlab.engine.match import Part
from simlab.kit import choosing
from simlab.kit.views import View

_LARGEST_RATING = 1e30  # the network takes 32-bit floats


def opinion_of(
    rate: Callable[..., float], legal: Sequence[bool], is_yes_or_no: bool, mixed: bool
) -> list[float]:
    """The chance of each option, and then the rating of each. It runs compiled and as Python."""
    if is_yes_or_no:
        yes = rate()
        return [1 - yes, yes, 1 - yes, yes]
    ratings = [rate(option) if allowed else 0 for option, allowed in enumerate(legal)]
    weights = choosing.weights_of(lambda option: ratings[option], legal, mixed)
    total = 0.0
    for weight in weights:
        total += weight
    chances = [weight / total for weight in weights]
    bounded = [max(min(1.0 * each, _LARGEST_RATING), -_LARGEST_RATING) for each in ratings]
    return chances + (chances if mixed else bounded)


def opinion_in_python(base: Part, view: View, decision: str, legal: Sequence[bool]) -> list[float]:
    strategy = base.runnable
    arguments = strategy.arguments(base.parameters)
    rate = in_python.rater_of(strategy, arguments, view._game, decision, view._seat, legal)
    return opinion_of(rate, legal, strategy.decision.is_yes_or_no, strategy.mixed)
