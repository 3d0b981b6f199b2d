"""The search behind `rollout`, hints and the coach. It is given only one seat's record.

A *sample* is a made-up game that gives the same record. It is kept as a *tape*: the outcome of
each roll, draw, shuffle and decision so far. To check a tape, the game is replayed from it.

`player` chooses a move, `samples` keeps a population of tapes that fit, and `replayer` runs them.
The rest is the kernel, which numba compiles: `following` feeds a tape to a game and compares that
with the record, `changing` proposes other tapes, and `dealing` follows cards through the piles.
"""
