"""The report's sections on exact answers."""

from collections.abc import Iterator

import pandas as pd

from simlab.analysis.comparisons import signs
from simlab.report import words
from simlab.report.blocks import Chart, Place, Section, TextTable
from simlab.report.contests import Entry, entries
from simlab.report.study import Study

_RISK = 1e-4  # of saying that a sound run disagrees with its exact answers
_NO_GAIN = 1e-6
_RARE = 1e-4  # times in a game
_MOST_SHAPES = 4
_LEADS = {"3 or more behind": (-99, -3), "1 or 2 behind": (-2, -1), "level": (0, 0)}
_LEADS |= {"1 or 2 ahead": (1, 2), "3 or more ahead": (3, 99)}
_BANS = {
    ("none", "none"): "nobody banned",
    ("none", "largest"): "rival banned from a largest pile",
    ("none", "smaller"): "rival banned from a smaller pile",
    ("smaller", "none"): "you are banned from a smaller pile",
}


def build_sections(study: Study) -> Iterator[Section]:
    exact = study.tables["exact"]
    exact = exact[exact["cell"].isin(study.case_of)]
    heroes = {entry.case: entry for entry in entries(study) if entry.case.cell.seating == "hero"}
    solved = [heroes[study.case_of[cell]] for cell in exact["cell"]]
    if not solved:
        return
    # The best reply does not depend on the hero. Against several trainings, the highest counts.
    most: dict[tuple[str, ...], tuple[float, Entry]] = {}
    for share, hero in zip(exact["best_reply_share"], solved, strict=True):
        most[hero.setting] = max(share, most.get(hero.setting, (0,))[0]), hero
    yield _exploitability(sorted(most.values(), key=lambda pair: pair[0] - pair[1].fair))
    if others := [hero for hero in heroes.values() if hero.setting in most and hero not in solved]:
        yield _nearness(others, [most[hero.setting][0] for hero in others])
    if "perfect_play" in study.tables:
        yield _perfect_play(study, study.tables["perfect_play"])
    if len(set(solved)) == len(study.cases):
        yield Section("shares")  # simulated shares would only blur the exact ones
    yield _beside(study, exact, solved)


def _exploitability(fields: list[tuple[float, Entry]]) -> Section:
    shared, labels = words.told_apart([hero.setting for _, hero in fields])
    labels = [label or hero.setting[1] for label, (_, hero) in zip(labels, fields, strict=True)]
    share, safest = fields[0]
    fair = "a fair " if share - safest.fair < _NO_GAIN else ""
    limit = f"Nobody can win more than {fair}{words.percent(share)}"
    rows = pd.DataFrame(
        {"x": label, "series": hero.case.names[1], "value": share, "fair": hero.fair}
        for label, (share, hero) in zip(labels, fields, strict=True)
    )
    table = [
        {
            "Table": row.x,
            "Best reply wins": words.percent(row.value),
            "Fair share": words.percent(row.fair),
        }
        for row in rows.itertuples()
    ]
    players, against, *rest = safest.setting
    return Section(
        "exploitability",
        "How far can each strategy be beaten?",
        words.fitting(
            f"{limit} {against} with {words.commas(players, *rest)}.",
            f"{limit} at the first table below.",
        ),
        TextTable(shared, table),
        [Chart("exploitability", "The most that anyone can win", "bars", rows)],
        notes=[
            "These figures are exact. The best reply knows its rivals’ strategy, and plays every "
            "position as well as it can be played against that."
        ],
        place=Place.QUESTION - 1,
    )


def _nearness(heroes: list[Entry], best: list[float]) -> Section:
    shared, labels = words.told_apart([(hero.name, *hero.setting) for hero in heroes])
    rows = [
        {"Table": label or hero.name, "Wins": hero.with_interval, "Best reply": words.percent(most)}
        for label, hero, most in zip(labels, heroes, best, strict=True)
    ]
    gap = words.points(max(abs(most - hero.value) for hero, most in zip(heroes, best, strict=True)))
    answer = f"In these games, each unsolved player came within {gap} of the best possible reply."
    title = "How near to the best reply?"
    return Section("nearness", title, answer, TextTable(shared, rows), place=Place.QUESTION - 2)


def _perfect_play(study: Study, table: pd.DataFrame) -> Section:
    cell = table["cell"].iloc[0]
    rows, rules = table[table["cell"] == cell], study.case_of[cell].rules
    free = rows[(rows["banned"] == "none") & (rows["rival_banned"] == "none")]

    def chance(some: pd.DataFrame) -> str:
        return words.rough(
            round((some["largest_pile"] * some["visits"]).sum() / some["visits"].sum(), 6)
        )

    leads = {name: free[free["lead"].between(*ends)] for name, ends in _LEADS.items()}
    by_lead = [
        {"Your score": name, "Goes for a largest pile": chance(some)}
        for name, some in leads.items()
        if some["visits"].sum() >= _RARE
    ]
    shapes = rows.groupby("shape")["visits"].sum().nlargest(_MOST_SHAPES).index
    common = rows[rows["shape"].isin(shapes) & (rows["visits"] >= _RARE)]
    drawn = pd.concat(
        common[(common["banned"] == mine) & (common["rival_banned"] == theirs)].assign(panel=name)
        for (mine, theirs), name in _BANS.items()
    )
    drawn = drawn.assign(
        x=drawn["lead"], series="piles " + drawn["shape"], value=drawn["largest_pile"]
    )
    title = words.commas("How often perfect play goes for a largest pile", rules)
    return Section(
        "perfect_play",
        "What does perfect play do?",
        f"With nobody banned, perfect play goes for a largest pile {chance(free)} of the time.",
        TextTable(words.commas("2 players, nobody banned", rules), by_lead),
        [Chart("perfect_play", title, "lines", drawn, "largest pile", "your lead in cards")],
        notes=[
            "These are averages over the positions that two perfect players meet while their game "
            "is open. The figure has the commonest displays, and the table “perfect_play” has all "
            "of them, under each set of rules."
        ],
        place=Place.QUESTION + 1,
    )


def _beside(study: Study, exact: pd.DataFrame, solved: list[Entry]) -> Section:
    rates = study.tables["win_rates"].query("role == 'hero'").set_index("cell")
    played = rates.loc[exact["cell"], ["win_share", "ci_low", "ci_high"]].to_numpy()
    truth = exact["hero_win_share"].to_numpy()
    errors = played - truth[:, None] + [0, -_NO_GAIN, _NO_GAIN]
    astray = signs(errors, exact["cell"].map(study.deals).to_numpy(), _RISK).astype(bool)
    shared, labels = words.told_apart([(hero.name, *hero.setting) for hero in solved])
    rows = [
        {
            "Table": label,
            "Exact": words.percent(share, 2),
            "Played": words.share(*shares) + ("\ndisagrees" if off else ""),
        }
        for label, share, shares, off in zip(labels, truth, played, astray.tolist(), strict=True)
    ]
    gap = words.points(abs(errors[:, 0]).max(), 2)
    answer = f"The games played agree with the exact win shares: they are off by {gap} at most."
    warnings = []
    if astray.any():
        cells = words.count(astray.sum(), "cell")
        answer = f"In {cells}, the games played are further from exact than luck explains."
        warnings = [
            "A strategy that keeps a memory, or draws its own random numbers, would do that."
        ]
    table = TextTable(shared, rows)
    return Section("exact", "Exact beside simulated", answer, table, warnings=warnings)
