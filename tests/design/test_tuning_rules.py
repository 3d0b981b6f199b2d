"""`simlab tune` on rule options."""

import pytest
from ruamel.yaml import YAML

import simlab
from simlab.learn import lesson
from simlab.tuning import candidates
from tests.design.support import reaches, scenario


def search(measure, target, game="climb", **ranges):
    parameters = {f"rules.{name}": {"from": a, "to": b} for name, (a, b) in ranges.items()}
    goal = {"measure": measure, "target": target}
    return scenario(game, players=1, tune={"parameters": parameters, "goal": goal})


def nearest(figures, target):
    return min(figures, key=lambda value: abs(figures[value] - target))


def test_it_finds_the_number_at_which_a_third_of_games_are_won():
    wanted = search("win_share", 1 / 3, top=(10, 59))
    found = simlab.tune(wanted)
    top = nearest({top: reaches(top, 10) for top in range(10, 60)}, 1 / 3)
    assert found.parameters == {"rules.top": top}
    assert found.is_in_range
    (row,) = found.result.itertuples()
    assert row.ci_low <= reaches(top, 10) <= row.ci_high
    assert len(found.tried) < 20
    assert row.value not in found.tried["value"].tolist()
    pasted = YAML(typ="safe").load(str(found).partition("scenario:\n")[2])
    again = simlab.sweep(wanted | pasted, games=200_000)
    assert again.win_rates["win_share"][0] == row.value


def test_it_finds_a_length():
    found = simlab.tune(search("mean_rounds", 6.2, top=(5, 30)))
    lengths = {top: sum(1 - reaches(top, day) for day in range(10)) for top in range(5, 31)}
    assert found.parameters == {"rules.top": nearest(lengths, 6.2)}


def test_two_options_are_searched_together():
    found = simlab.tune(search("win_share", 0.5, top=(40, 44), days=(8, 14)))
    assert reaches(*found.parameters.values()) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(
    ("span", "side", "end"), [((20, 28), "above", 28), ((42, 50), "below", 42)]
)
def test_it_says_when_the_target_is_out_of_the_range(span, side, end):
    found = simlab.tune(search("win_share", 0.5, top=span))
    assert not found.is_in_range
    assert found.parameters == {"rules.top": end}
    assert "out of the range" in found.verdict
    assert side in found.verdict


@pytest.mark.slow
def test_one_expert_is_trained_in_full_and_the_winner_is_examined(monkeypatch):
    taught, teacher = [], candidates.teacher

    def watched(*arguments):
        teach = teacher(*arguments)
        return lambda lessons: taught.extend(lessons) or teach(lessons)

    monkeypatch.setattr(candidates, "teacher", watched)
    expert = {"name": "expert", "training": "30k"}
    found = simlab.tune(search("win_share", 0.25, "ladder", top=(13, 18)) | {"hero": expert})
    top = nearest({top: reaches(top, 4) for top in range(13, 19)}, 0.25)
    assert found.parameters == {"rules.top": top}
    assert found.result["value"][0] == pytest.approx(reaches(top, 4), abs=0.01)
    names = [each.name for each in taught]
    assert names == ["expert", *[lesson.PRACTICE] * 5, lesson.EXAM]
    assert [each.match.rules.top for each in taught[-3:]] == [17, 18, top]
    assert found.exams["passed"].all()


@pytest.mark.slow
def test_an_expert_that_fails_gives_no_verdict():
    expert = {"name": "expert", "training": 1}
    found = simlab.tune(search("win_share", 0.25, "ladder", top=(13, 14)) | {"hero": expert})
    assert not found.exams["passed"].all()
    assert found.verdict.startswith("No verdict")


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (search("wins", 0.5, top=(5, 9)), "win_share"),
        (search("tie_rate", 0.5, top=(5, 9)), "rival"),
        (search("win_share", 50, top=(5, 9)), "0.5"),
        (search("win_share", 0.5, tpo=(5, 9)), "top"),
        (search("win_share", 0.5, top=(5.5, 9)), "whole"),
        (search("win_share", 0.5, top=(5, 9)) | {"sweep": {"rules.top": [5, 6]}}, "swept"),
    ],
)
def test_a_mistaken_search_is_refused(wanted, message):
    with pytest.raises(simlab.InputError, match=message):
        simlab.tune(wanted)


def test_a_target_of_nothing_asks_for_the_least():
    found = simlab.tune(search("win_share", 0, top=(20, 40)))
    assert found.parameters == {"rules.top": 40}
    assert "least" in found.verdict
