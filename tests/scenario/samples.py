"""Four lines each, so that what a test adds is on line 5."""

MAGIX = "game: miss_magix\nplayers: 2\nhero: proportional\nfield: greedy\n"
FASHION = "game: fashion\nplayers: 3\nhero: robust\nfield: casual\n"


def games_of(cell):
    return sum(fixture.deals * fixture.match.rotations for fixture in cell.fixtures)


def essence(plan):
    """All that decides what is played and what it is called."""
    return plan.name, plan.seed, plan.grids, plan.cells
