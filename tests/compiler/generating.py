"""Writes small random games, which use much of Python and end within a few hundred steps."""

import textwrap

EDGES = [size + off for size in (2**7, 2**8, 2**15, 2**16, 2**31, 2**32) for off in (-2, -1, 0)]
EDGES += [2**24 - 1, 2**47, 2**53, 2**61]
_GAME = """\
import math
from simlab.kit import Game, public

LONG = [3, -1, 4, 1, -5, 9, 2, 6, 5, 300, 5, 8, 9, 7, -9, 70000]
SHORT = (2, 0, -130, 1)


class Generated(Game):
    class Rules:
        size: int = 3
        zero: int = 0

    players = range(2, 3)
    digest = public(0)
    n = public(0)
    m = public(3)
    flag = public(False)
    row = public([1, 2, 3, 4])
    wide = public([0] * 16)
    grid = public([1, 0, 2, 5], per_seat=True)
    hand = public([2], most=6)
    hands = public([], most=6, per_seat=True)

    def note(self, number):
        if number != number or abs(number) > 1e12:
            number = 5
        self.digest = (self.digest * 31 + int(number * 64) % 1009) % 1000003

    def helper(self, a, b, p):
        c, x, y, o, q, r = 1, 0.5, 0, None, [b], [a, b, 0, 1]
{helper}
        return {result}

    def run(self):
        a, b, c = {starts}
        x, y, o = 0.25, 1, None
        p, q, r = [a, 1], [], [0, b, 2, 3]
{run}
{notes}
"""
_NOTES = [f"self.note({name})" for name in ("a", "b", "c", "x", "y", "-7 if o is None else o")]
_NOTES += [f"for item in {name}: self.note(item)" for name in "pqr"]


class Writer:
    """a, b and c are ints, x and y any numbers, o an int or None, and p, q and r lists."""

    def __init__(self, random):
        self.random = random
        self.counters = []  # of the loops that the next line is in
        self.is_in_helper = False

    def game(self):
        self.is_in_helper = True
        helper, result = self.block(1), self.whole(2)
        self.is_in_helper = False
        rolls = "self.roll(6)", "self.roll(300) - 150"
        starts = [self.pick(*rolls), self.filled(1, *rolls, "{E} + self.roll(3)")]
        starts.append(self.filled(1, *rolls, "2", "self.rules.size", "{E}"))
        run = "\n".join(self.statement(2) for _ in range(self.random.randint(2, 4)))
        notes = "\n".join(note for note in _NOTES if self.random.randrange(3) < 2)
        parts = {"helper": helper, "run": run, "notes": notes}
        indented = {name: textwrap.indent(text, " " * 8) for name, text in parts.items()}
        return _GAME.format(**indented, result=result, starts=", ".join(starts))

    def pick(self, *options):
        return options[self.random.randrange(len(options))]

    def filled(self, depth, *templates):
        """One of the templates, with something of the right kind for each capital in braces."""
        writers = {
            "W": lambda: self.whole(depth - 1),
            "N": lambda: self.number(depth - 1),
            "T": lambda: self.test(depth - 1),
            "L": lambda: self.items(depth - 1),
            "I": lambda: self.index(depth - 1),
            "B": lambda: textwrap.indent(self.block(depth - 1), "    "),
            "V": lambda: self.pick(*"abc"),
            "F": self.field,
            "G": self.growing,
            "R": self.fixed,
            "S": lambda: self.pick("0", "1", "a % 2", "self.rules.zero", "b > 2"),
            "C": lambda: self.pick("<", "<=", "==", "!=", ">", ">="),
            "E": lambda: self.pick("", "-") + str(self.pick(*EDGES)),
        }
        first, *rest = self.pick(*templates).split("{")
        return first + "".join(writers[part[0]]() + part[2:] for part in rest)

    def field(self):
        return self.filled(
            1, "self.n", "self.m", "self.wide[{W} % 16]", "self.score[{S}]", "{R}[{I}]"
        )

    def growing(self):
        return self.filled(1, "p", "q", "self.hand", "self.hands[{S}]")

    def fixed(self):
        return self.filled(1, "r", "self.row", "self.grid[{S}]")

    def index(self, depth):
        return self.filled(depth + 1, "0", "-1", "2", "{W} % 4", "{W} % 4", "{W} % 8 - 4")

    def whole(self, depth):
        if depth <= 0:
            small = str(self.random.randint(0, 9) - 2)
            return self.pick(
                *"abc",
                *self.counters * 2,
                small,
                "a",
                "self.n",
                "self.m",
                "self.rules.size",
                "self.rules.zero",
                "self.roll(4)",
            )
        calls = ["self.helper({W}, {W}, {G})"] * (not self.is_in_helper)
        return self.filled(
            depth,
            *("{W}", "{W}", "{F}", "({W} + {W})", "({W} - {W})", "({W} * {W})", "({W} + {T})"),
            *("({W} + {E})", "({E} - {W})", "({W} * {E})", "({W} % 3 + {E})", "({W} % {E})"),
            *("({W} // 3)", "({W} % 5)", "({W} // ({W} or 2))", "({W} % ({W} or -3))", "(-{W})"),
            *("({W} & {W})", "({W} | {W})", "({W} ^ {E})", "(~int({W}))", "({W} // {E})"),
            *(
                "({W} << {W} % 9)",
                "({W} >> {W} % 70)",
                "(({W}) ** 2)",
                "int(({W} % 5 - 2) ** ({W} % 6))",
            ),
            *(
                "({W} if {T} else {W})",
                "({W} and {W})",
                "min({W}, {W})",
                "max({W}, {W})",
                "abs({W})",
            ),
            *("len({L})", "sum({L})", "max({L}, default={W})", "{L}.count({W})", "(o or {W})"),
            *(
                "LONG[{W} % 16]",
                "SHORT[{I}]",
                "({G} or [0])[-1]",
                "round({N} % 50)",
                "int({N} % 99)",
            ),
            "min({L} + [1], key=lambda item: item % 3)",
            "next((item for item in {L} if item {C} {W}), -1)",
            *calls,
        )

    def number(self, depth):
        if depth <= 0:
            return self.pick("x", "y", "0.5", "-1.25", "0.1", "a", "b")
        return self.filled(
            depth,
            *("{N}", "({W} % 1000)", "({N} + {N})", "({N} - {N})", "({N} * {N})", "({N} / 3)"),
            *("({N} if {T} else {W})", "max({N}, {N})", "abs({N})", "({N} // 2)", "({N} % -1.5)"),
            *("({N} / ({N} or 4))", "math.sqrt(abs({N}))", "round({N}, 1)", "(({N} % 9) ** 2)"),
        )

    def test(self, depth):
        if depth <= 0:
            return self.filled(1, "({W} {C} {W})", "({W} % 2 == 0)", "self.flag", "(o is None)")
        return self.filled(
            depth,
            *("({W} {C} {W})", "({W} {C} {W})", "({N} {C} {N})", "({W} < {W} <= {W})"),
            *("({T} and {T})", "({T} or {T})", "(not {T})", "({W} in {L})", "({L} {C} {L})"),
            *("any(item {C} {W} for item in {L})", "bool({G})", "(({W}, {W}) {C} ({W}, {W}))"),
        )

    def items(self, depth):
        if depth <= 0:
            return self.filled(1, "list({G})", "list({R})", "[{W}, {W}]")
        return self.filled(
            depth,
            *("{L}", "{G}[:]", "{R}[{W} % 5:]", "{L}[:{W} % 6 - 2]", "{L}[::-1]", "({L} + [{W}])"),
            *("sorted({L})", "sorted({L}, key=lambda item: item % 2, reverse={T})"),
            *("[item + {W} for item in {L}]", "[item for item in {L} if item {C} {W}]"),
            *("[u - v for u, v in zip({L}, {L})]", "list(range({W} % 4))", "({L} if {T} else {L})"),
        )

    def block(self, depth):
        lines = [self.statement(depth) for _ in range(self.random.randint(1, 2))]
        if self.random.randrange(4) == 3:
            exits = ["return {W}" if self.is_in_helper else "return", "raise ValueError"]
            exits += ["break", "continue"] * 3 * bool(self.counters)
            way_out = self.filled(2, *exits)
            is_rare = way_out.startswith("raise")
            lines.append(
                self.filled(
                    1, "if {W} % 23 == 7: " if is_rare else "if {T}: ", "if a == 3: " * is_rare
                )
                + way_out
            )
        return "\n".join(lines)

    def statement(self, depth):
        kind = self.random.randrange(10)
        if depth > 0 and kind >= 8:
            return self.loop(depth)
        if kind == 5:  # a short branch that all lanes take, or none
            test = self.pick("self.rules.zero", "self.rules.size", "self.rules.size > 5")
            return f"if {test}:\n    {self.filled(1, '{F} = {T}', '{F} = 1', '{V} = {W}')}"
        if depth > 0 and kind >= 6:
            return self.filled(
                min(depth, 3),
                *("if {T}:\n{B}", "if {T}:\n{B}\nelse:\n{B}", "if {T}:\n{B}\nelif {T}:\n{B}"),
                "try:\n{B}\n    {V} = {G}[{W} % 3] // ({W} % 3)\nexcept IndexError:\n{B}\n"
                "except (ZeroDivisionError, ValueError):\n    self.m += 1",
            )
        return self.simple()

    def simple(self):
        grows = self.growing()
        return self.filled(
            self.pick(1, 2, 2, 3),
            *("{V} = {W}", "{V} += {W}", "{V} -= {W}", "{V}, {V} = {W}, {W}", "{V} = {W} % 200"),
            *(
                "{F} = {W}",
                "{F} += {W}",
                "{F} -= 1",
                "self.n += 1",
                "self.m = 2",
                "self.flag = {T}",
            ),
            *(
                "x = {N}",
                "y += {N}",
                "o = {W} if {T} else None",
                "self.note({N})",
                "self.note({W})",
            ),
            *("p = {G}", "q = {L}[:5]", "p, q = q, p", "r = {R}", "r = list({R})", "{R}.reverse()"),
            *("{G}.sort()", "{G}.clear()", "{G}[:] = {L}[:5]", "self.hand = {L}[:5]"),
            *("self.hands[{S}] = {G}", "self.row = {R}", "self.grid[{S}] = {R}[::-1]"),
            "self.grid[0], self.grid[1] = self.grid[1], self.grid[0]",
            "{R}[{I}], {R}[{I}] = {W}, {W}",
            "assert {W} % 29 != 11",
            *[f"if len({grows}) < 6: {grows}.append({{V}})"] * 3,
            f"if len({grows}) < 6: {grows}.insert({{V}} % 5 - 2, {{V}})",
            f"if {grows}: {{V}} = {grows}.pop()",
            f"if {grows}: {{V}} = {grows}.pop({{V}} % len({grows}))",
            f"if a in {grows}: {grows}.remove(a)",
        )

    def loop(self, depth):
        name = f"k{len(self.counters)}"
        head = self.filled(
            2,
            *(
                f"for {name} in range({size}):"
                for size in ("2", "9", "{W} % 3", "{W} % 12", "self.rules.size")
            ),
            f"for {name} in range({{W}} % 7, -2, -2):",
            f"for {name} in {{L}}[:3]:",
            f"for {name} in self.hand:",
            f"{name} = 0\nwhile {name} < 5 and {{T}}:\n    {name} += 1",
            f"{name} = 0\nwhile True:\n    {name} += 1\n    if {name} > {{W}} % 6: break",
        )
        self.counters.append(name)
        body = self.filled(depth - ("[:3]" in head), "{B}")
        body += self.filled(1, "", "\n    {V} += {W}", "\n    {V} -= {W}", "\n    {F} -= {W}")
        self.counters.pop()
        ending = "\nelse:\n    " + self.simple() if self.random.randrange(6) == 5 else ""
        return f"{head}\n{body}{ending}"
