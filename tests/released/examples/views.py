from simlab.games import fashion


@fashion.play
def helpful(view, colour):
    """The card that does most for my colour this month."""
    if not view.locked:
        return 0
    return fashion.expected_points(view, view.colour, after=colour)
