"""Writes small random games, which use much of Python and end within a few hundred steps."""

import textwrap
from collections import defaultdict

# Where a number needs more bits, and where the compiler's guesses at a range end.
EDGES = [size + off for size in (2**7, 2**8, 2**15, 2**16, 2**31, 2**32) for off in (-3, -1, 0)]
EDGES += [62, 64, 99, 120, 8190, 23_999, 2**14, 2**24 - 1, 2**30, 2**47, 2**53, 2**61]
_GAME = """\
import math
from simlab.kit import Game, choice, public

LONG = [3, -1, 4, 1, -5, 9, 2, 6, 5, 300, 5, 8, 9, 7, -9, 70000]
SHORT = (2, 0, -130, 1)


class Generated(Game):
    class Rules:
        size: int = 3
        zero: int = 0

    players = range(2, 3)
    flag = public(False)
    result = public([0, 0])
    shown = public([-1] * {seen})
    kept = public([], most=6)
{fields}

    def note(self, number):
        if number != number or abs(number) > 1e12:
            number = 5
        return int(number * 4096)

    def helper(self, a, b, p, u, v):
        c, x, y, o, q, r = 1, 0.5, 0, None, [b], [a, b, 0, 1]
{helper}
        return {result}

    def play(self, u, v):
        a, b, c = {starts}
        x, y, o, self.flag = 0.25, 1, {optional}, u + v > 1
        p, q, r = [a, 1], [], [0, b, 2, 3]
{play}
        {ending}

    def run(self):
        if self.rules.size != {idle}:
            self.result = self.play(self.roll(4) - 1, self.roll(5) - 3)
"""
_STRATEGY = """

@Generated.bid
def bidder(view, option):
    return (view.seat * 2 + view.score + option) % 3 // 2 + (option == view.flag)
"""
_FIELDS = {
    "n": "0",
    "m": "3",
    "row": "[1, 2, 3, 4]",
    "wide": "[0] * 16",
    "grid": "[1, 0, 2, 5], per_seat=True",
    "hand": "[2], most=6",
    "hands": "[], most=6, per_seat=True",
    "deck": "[9, 0, 40, 14]",
    "rare": "[1, 0]",
    "piles": "[2, 1, 30], per_seat=True",
}
# What marks a template as part of a topic. A game leaves most topics out, and can then be longer.
_TOPICS = {
    "lists": ("{L}", "{G}", "GROWS", "self.hand", "{R}.", "r = "),
    "floats": ("{N}",),
    "edges": ("{E}", "**", "<<"),
    "division": ("//", "% ("),
    "cards": ("self.draw", "self.deck", "self.piles", "self.bid"),
    "faults": ("try:", "raise", "assert"),
}


class Writer:
    """a, b and c are ints, x and y any numbers, o an int or None, and p, q and r lists.

    u and v are small, differ between games and never change. Each game has its own taste in
    templates, so that a few of them meet often.
    """

    def __init__(self, random):
        self.random = random
        self.taste = defaultdict(lambda: random.random() ** 3 + 0.01)
        self.left_out = [
            mark for marks in _TOPICS.values() if random.random() < 0.6 for mark in marks
        ]
        self.counters = []  # of the loops that the next line is in
        self.seen = 0
        self.ending = None  # while the helper is written

    def game(self):
        helper, result = self.short(self.block, 1), self.whole(1)
        self.ending = "return " + ", ".join(self.random.choices("abc", k=2))
        rolls = "self.roll(6)", "self.roll(300) - 150", "u", "2", "0", "self.rules.size"
        starts = [self.filled(1, *rolls, "{E} + u", "u - 70000", "v * 50000") for _ in "abc"]
        lines, size = [], 600 if "{L}" in self.left_out else 350
        while sum(map(len, lines)) < size:
            lines += [self.short(self.statement, self.pick(1, 2, 3)), self.observation()]
        lines += [self.at_an_edge(bits) for bits in (7, 15, 31)]
        lines.insert(self.random.randint(0, len(lines)), self.set_piece())
        if "{L}" not in self.left_out:
            lines += [f"self.kept = {self.pick(*'pqr')}"]
        parts = {"helper": helper, "play": "\n".join(lines)}
        used = {k: v for k, v in _FIELDS.items() if f"self.{k}" in f"{parts}{result}"}
        fields = [f"    {name} = public({start})" for name, start in used.items()]
        asks = "self.bid" in f"{parts}"
        return (_GAME + _STRATEGY * asks).format(
            **{name: textwrap.indent(text, " " * 8) for name, text in parts.items()},
            fields="\n".join(fields + ["    bid = choice(3)"] * asks),
            result=result,
            starts=", ".join(starts),
            ending=self.ending,
            seen=self.seen,
            optional=self.pick("None", "u if v else None"),
            # A game that does nothing by its first rules gets ranges that are all too narrow.
            idle=3 if self.random.random() < 0.15 else -1,
        )

    def short(self, write, depth):
        """The time to compile grows faster than the length."""
        while True:
            seen, text = self.seen, write(depth)
            if len(text) < 450:
                return text
            self.seen = seen

    def observation(self):
        """Each has its own place, so that nothing later hides what it saw."""
        self.seen += 1
        seen = self.filled(
            1, "{V}", "{V}", "{V}", "{F}", "{F} // 2", "self.note({N})", "len({G})", "(o or 0)"
        )
        return f"self.shown[{self.seen - 1}] {'+=' if self.counters else '='} {seen}"

    def at_an_edge(self, bits):
        """A sum whose range ends just within these bits or just beyond."""
        top, self.seen = 2**bits - self.random.randrange(2), self.seen + 1
        sums = f"u + {top - 3}", f"{top - 2} - v", f"v - {top - 1}", f"u - v + {top - 5}"
        sums += f"v * {top // 2}", f"-(v - {top - 2})", f"({top} if u else v)"
        return f"self.shown[{self.seen - 1}] = ({self.random.choice(sums)}) >> {bits - 2}"

    def set_piece(self):
        """Steps that chance alone would seldom put together."""
        any_of, self.seen = self.random.choice, self.seen + 1
        shown, step = f"self.shown[{self.seen - 1}]", any_of(["u", "v", "1", "9000", "u * 5000"])
        change = any_of([f"+= {step}", f"-= {step}", "+= c * 2 + v"])
        start = any_of(["0", "u", "v", "u - 70000", "-40000"])
        total = f"c = {start}\nfor k in range({any_of(['u * 4', '12'])}): c {change}\n{shown} = c"
        # The rules that ranges are guessed from leave this field alone.
        rare = (
            f"if self.rules.size > 3: self.rare[{{S}}] {change} * {any_of([1, 1, 20])}\n{shown} = "
        )
        rare += any_of(["sum([min(max(k, 0), 15) for k in self.rare])", "self.rare[0] // 3"])
        alias = f"r = self.row\nif {{T}}: self.row = [u, v, 0, 1]\nr[1] += 1\n{shown} = r[u]"
        seat = f"{shown} = (u + {any_of(range(1, 6))}) % {any_of([2, 3, 4])} + {{F}}"
        return self.filled(1, any_of([total, total, rare, rare, alias, seat]))

    def pick(self, *options):
        kept = [each for each in options if not any(mark in str(each) for mark in self.left_out)]
        return self.random.choices(kept or options, [self.taste[x] for x in kept or options])[0]

    def filled(self, depth, *templates):
        """One of the templates, with something of the right kind for each capital in braces."""
        writers = {
            "W": lambda: self.whole(depth - 1),
            "N": lambda: self.number(depth - 1),
            "T": lambda: self.test(depth - 1),
            "L": lambda: self.items(depth - 1),
            "I": lambda: self.index(depth - 1),
            "B": lambda: textwrap.indent(self.block(depth - 1), "    "),
            "V": lambda: self.random.choice("aabbc"),
            "F": self.field,
            "G": self.growing,
            "R": self.fixed,
            "S": lambda: self.pick("0", "1", "a % 2", "u % 2", "self.rules.zero", "v > 0"),
            "C": lambda: self.pick("<", "<=", "==", "!=", ">", ">="),
            "E": lambda: self.pick("", "", "-") + str(self.pick(*EDGES)),
        }
        first, *rest = self.pick(*templates).split("{")
        return first + "".join(writers[part[0]]() + part[2:] for part in rest)

    def field(self):
        return self.filled(
            1,
            *("self.n", "self.m", "self.score[{S}]", "{R}[{I}]", "self.grid[{S}][{I}]"),
            *("self.wide[{W} % 16]", "self.wide[u * 5]", "self.wide[5]"),
        )

    def growing(self):
        return self.filled(1, "p", "q", "self.hand", "self.hands[{S}]")

    def fixed(self):
        return self.filled(1, "r", "self.row", "self.grid[{S}]")

    def index(self, depth):
        return self.filled(depth + 1, "0", "-1", "2", "u", "v", "{W} % 4", "{W} % 8 - 4")

    def whole(self, depth):
        if depth <= 0:
            if self.random.random() < 0.5:
                return self.random.choice([*"aabbcuv", *self.counters * 2])
            return self.filled(
                1,
                *(str(self.random.randint(-2, 7)), "1", "self.n", "self.m", "self.rules.size"),
                *("self.rules.zero", "self.roll(4)", "(u + {E})", "(v * 43)", "self.score[{S}]"),
            )
        calls = ["self.helper({W}, {W}, p, u, v)"] * bool(self.ending)
        return self.filled(
            depth,
            *("{W}", "{W}", "{F}", "({W} + {W})", "({W} - {W})", "({W} * {W})", "({W} + {T})"),
            *(
                "((u + 3) % 3)",
                "((u + 1) // 2)",
                "(-9000 * u)",
                "({W} - {T})",
                "({T} * {W})",
                "self.roll({W} % 200 + 1)",
            ),
            *("(u + {E} + {W})", "(v * {E})", "min({W}, {E})", "(({W} + {E}) >> 1)"),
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
        if depth <= 0 or self.random.random() < 0.4:
            return self.filled(
                1,
                *("({W} {C} {W})", "({W} % 2 == 0)", "self.flag", "(o is None)", "(u {C} v)"),
                *("(v {C} 0)", "(self.roll(3) == 1)", "(({W} + u) % 3 == 1)", "({V} {C} u)"),
                *("(self.rules.size > 2)", "(self.rules.zero == 0)", "(u + v == 5)"),
                *(f"({name} {{C}} {other})" for name in self.counters for other in "u1"),
            )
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
        if self.random.random() < 0.3:
            lines.insert(self.random.randint(0, len(lines)), self.observation())
        if self.random.random() < (0.5 if self.counters else 0.15):
            lines.insert(self.random.randint(0, len(lines)), self.way_out())
        return "\n".join(lines)

    def way_out(self):
        leave = self.ending or "return {W}"
        exits = [f"if {{T}} and v > 0: {leave}", "if ({W} + u) % 23 == 7: raise ValueError"]
        for word in ["break", "continue"] * 2 * bool(self.counters):
            exits += [f"if {{T}}: {word}", f"if {{T}}:\n    {{V}} += {{W}}\n    {word}"]
        return self.filled(1, *exits)

    def statement(self, depth):
        kind = self.random.randrange(10) - 4 * (depth <= 0) + (depth > 1)
        if kind >= 7:
            return self.loop(depth)
        if kind == 0:  # a short branch that all lanes take, or none
            test = self.pick("self.rules.zero", "self.rules.size", "self.rules.size > 5")
            deed = self.filled(1, "{F} = {T}", "{F} = 1", "{V} = {W}", "self.wide[u * 5] = 1")
            return f"if {test}:\n    {deed}"
        if depth > 0 and kind >= 4:
            return self.filled(
                depth,
                *("if {T}:\n{B}", "if {T}:\n{B}\nelse:\n{B}", "if {T}:\n{B}\nelif {T}:\n{B}"),
                "try:\n{B}\n    {V} = r[{W} % 6] // ({W} % 3)\nexcept IndexError:\n{B}\n"
                "except (ZeroDivisionError, ValueError):\n    self.m += 1",
            )
        return self.simple()

    def simple(self):
        depth, kind = self.pick(1, 1, 2, 2, 3), self.random.randrange(3)
        if kind == 0:
            return self.filled(
                depth,
                *("{V} = {W}", "{V} += {W}", "{V} -= {W}", "{V}, {V} = {W}, {W}", "{V} += {T}"),
                *("{V} = {W} % 200", "{V} += 1", "{V} = 2", "x = {N}", "y += {N}"),
                "o = {W} if {T} else None",
            )
        if kind == 1:
            return self.filled(
                depth,
                *("{F} = {W}", "{F} += {W}", "{F} -= {W}", "{F} -= 1", "{F} += {T}", "{F} += 50"),
                *("self.n += 1", "self.m = 2", "self.flag = {T}", "{F}, {F} = {W}, {W}"),
                *("self.row = {R}", "self.grid[{S}] = self.row", "assert ({W} + u) % 29 != 11"),
                "self.grid[0], self.grid[1] = self.grid[1], self.grid[0]",
            )
        return self.filled(
            depth,
            *("{V} += {F}", "{F} += {V}", "{V} += self.draw(self.deck)", "self.deck[u] += 1"),
            *("{F} += self.draw(self.piles[{S}])", "{V} = self.draw([u, 1, 3])"),
            *("{V} += self.bid({S})", "{F} = self.bid({S}, legal=[{T}, u != 2, u > 1])"),
            *("p = {G}", "q = {L}[:5]", "p, q = q, {G}", "r = {R}", "r = list({R})"),
            *("{G}.sort()", "{G}.clear()", "{G}[:] = {L}[:5]", "self.hand = {L}[:5]"),
            *("self.hands[{S}] = {G}", "{R}.reverse()"),
            *["if len(GROWS) < 6: GROWS.append({V})"] * 3,
            "if len(GROWS) < 6: GROWS.insert({V} % 5 - 2, {V})",
            *("if GROWS: {V} = GROWS.pop()", "if GROWS: {V} = GROWS.pop({V} % len(GROWS))"),
            "if a in GROWS: GROWS.remove(a)",
        ).replace("GROWS", self.growing())

    def loop(self, depth):
        name = f"k{len(self.counters)}"
        sizes = "2", "9", "{W} % 3", "u * 3", "{W} % 12", "self.rules.size", "{W} % 7, -2, -2"
        head = self.filled(
            1,
            *(f"for K in range({size}):" for size in sizes),
            *("for K in {L}[:3]:", "for K in self.hand:"),
            "K = 0\nwhile K < 5 and {T}:\n    K += 1",
            "K = 0\nwhile K < self.rules.size:\n    K += 1",
            "K = 0\nwhile True:\n    K += 1\n    if K > {W} % 6: break",
            "K = 0\nwhile self.roll(3) != 1:\n    K += 1",
        ).replace("K", name)
        self.counters.append(name)
        body = self.filled(min(depth, 4 - len(self.counters)) - ("[:3]" in head), "{B}")
        body += self.filled(1, "", "\n    {V} += {W}", "\n    {V} -= {W}", "\n    {F} -= {W}")
        self.counters.pop()
        ending = "\nelse:\n    " + self.simple() if self.random.randrange(6) == 5 else ""
        return f"{head}\n{body}{ending}"
