"""The script that reads the crib cards from recorded decisions. Here they are the cards' own."""

from reports import cards


def test_it_finds_fashions_card_in_the_games_of_those_who_follow_it():
    moves = cards.decisions("fashion", [3], "crib", 600)
    for found in cards.colour_picked(moves), cards.last_cards(moves):
        assert "(the card)" in max(found, key=found.get)
    locks = cards.locks_made(moves)
    assert locks.loc["2"].tolist()[:2] == [0, 1]
    assert locks.loc["1", ["2 to 3", "4 to 5"]].tolist() == [0, 0]
    assert locks.loc["any, once all rivals have locked"].max() == 0
    assert cards.cards_played(moves).loc["yours, locked", "1 in the row"] == 1


def test_it_finds_miss_magixs_card_in_the_games_of_those_who_follow_it():
    moves = cards.decisions("miss_magix", [3], "crib", 600)
    assert cards.singles_taken(moves).loc[3].tolist() == [0, 0, 0, 1]
    plain, with_bans = cards.piles_taken(moves).loc[3]
    assert with_bans > plain
