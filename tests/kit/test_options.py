"""The ways in which a designer may write `class Rules`."""

import dataclasses
from typing import Annotated, Literal

import cloudpickle
import pydantic
import pytest

from simlab.games.fashion import Fashion
from simlab.inputs.problems import Invalid
from simlab.kit import Game
from simlab.kit.description import describe


class Plain:
    goal = 100


class Typed:
    goal: int = 100


class Inherited(Typed):
    pass


@dataclasses.dataclass
class Data:
    goal: int = 100


class Model(pydantic.BaseModel):
    goal: int = 100


def rules_of(rules, parent=Game):
    members = {"Rules": rules, "players": 2, "run": lambda self: None}
    return describe(type("_Mine", (parent,), members)).rules


@pytest.mark.parametrize("rules", [Plain, Typed, Inherited, Data, Model])
def test_any_kind_of_class_gives_options_that_are_read_as_typed(rules):
    model = rules_of(rules)
    assert (model().goal, model.read({"Goal": "1k"}).goal) == (100, 1000)
    with pytest.raises(Invalid, match="whole number"):
        model.read({"goal": "1.5"})
    assert cloudpickle.loads(cloudpickle.dumps(model(goal=7))).goal == 7


def test_every_kind_of_option():
    class Rules:
        FACES = 6
        share = 0.5
        trumps: bool = True
        ending: Literal["short", "long"] = "short"
        prizes = (3, 1)
        odds: list[float] = [0.5, 1]  # noqa: RUF012
        hand: int = pydantic.Field(5, ge=1, description="Cards in a hand.")
        bid: Annotated[int, pydantic.Field(le=9)] = 1

        @property
        def most(self):
            return self.hand * self.FACES

    model = rules_of(Rules)
    rules = model.read({"share": "20%", "trumps": "no", "ending": "Long", "prizes": "5:2:1"})
    assert (rules.share, rules.trumps, rules.ending) == (0.2, False, "long")
    assert (rules.prizes, rules.odds) == ((5, 2, 1), (0.5, 1))
    assert rules.most == 30 and model.model_fields["hand"].description == "Cards in a hand."
    for wrong in {"hand": 0}, {"bid": 10}, {"ending": "never"}, {"prizes": [1.5]}:
        with pytest.raises(Invalid):
            model.read(wrong)


def test_a_validator_is_kept():
    class Rules:
        low = 1
        high = 2

        @pydantic.model_validator(mode="after")
        def in_order(self):
            if self.low > self.high:
                raise ValueError("low must not be above high")
            return self

    with pytest.raises(Invalid, match="low must not be above high"):
        rules_of(Rules).read({"low": 3})


class Apart:
    months = 6
    bonus: int = 2


class Derived(Fashion.Rules):
    months: int = 6
    bonus: int = 2


@pytest.mark.parametrize("rules", [Apart, Derived])
def test_a_house_rule_keeps_its_parents_options_and_their_limits(rules):
    model = rules_of(rules, Fashion)
    found = model.read({"bonus": "3", "points": "3:1"})
    assert (found.months, found.bonus, found.points, found.deck) == (6, 3, (3, 1), (12,) * 5)
    for wrong in {"months": 1}, {"deck": "1:1:1:1:1"}:
        with pytest.raises(Invalid):
            model.read(wrong)
    assert Fashion.Rules().months == 12
