"""Parses YAML as editors and word processors save it. It builds no objects, so it runs no code."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias, TypeGuard

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import Event, NodeEvent, ScalarEvent

from simlab.inputs.names import normalise, quote
from simlab.inputs.problems import Keys
from simlab.inputs.values import AmbiguousList

MOST_DEPTH = 20
MOST_VALUES = 200_000  # with every alias expanded

_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\ufeff\u200b\u2060]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
# A whole key or value in curly quotes. Those within a text are left as typed.
_CURLY = re.compile(
    r"""(?P<keep>(?<!\S)\#.*|(?<!\w)"(?:[^"\\\n]|\\.)*"|(?<!\w)'[^'\n]*')"""
    r"""|(?P<before>(?:^|[:-][\ \t]|[\[{,])[\ \t]*+)"""
    r"""(?:[“„”](?P<double>[^“”„\n]*+)[”“]|[‘‚’](?P<single>[^‘\n]{0,400}?)[’‘])"""
    r"""(?=[\ \t]*+(?:$|[,:\]}\#]))""",
    re.MULTILINE,
)
_FENCE = re.compile(r"^```[a-z]* *$", re.MULTILINE)  # copied along with an example
_NULLS = ("", "~", "null", "Null", "NULL")
_DIGITS = re.compile(r"[+-]?\d+")

# Every scalar stays text, as only its key says whether `no` or `010` is a name.
YamlValue: TypeAlias = "str | list[YamlValue] | dict[str, YamlValue] | None"


class BadText(Exception):
    """The text cannot be read as YAML."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def decode(content: bytes) -> str:
    encoding = json.detect_encoding(content)  # YAML and JSON allow the same ones
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        name = encoding.removesuffix("-sig").upper()
        raise BadText(f"is not {name} text. Save the file as UTF-8.", line) from None


def parse(typed: str) -> tuple[YamlValue, dict[Keys, int]]:
    """The value, and the line of every key and item."""
    cleaned = _clean(typed)
    try:
        builder = _Builder(_events(cleaned))
        return builder.document(), builder.lines
    except MarkedYAMLError as error:
        raise _explain(error, cleaned) from None
    # ruamel.yaml lets the last three out for a bad escape or version directive.
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        raise BadText(f"is not valid YAML: {str(error).splitlines()[0]}.") from None


def _events(cleaned: str) -> Iterator[Event]:
    """A tab is read as two spaces, except within quotes. Only the parser knows where those are."""
    widened = [tab.start() + number for number, tab in enumerate(re.finditer("\t", cleaned))]
    for event in _parser_events(cleaned.replace("\t", "  ")):
        if widened and isinstance(event, ScalarEvent) and event.style in ("'", '"'):
            marks = event.start_mark.index, event.end_mark.index
            start, end = (index - bisect_left(widened, index) for index in marks)
            if "\t" in (quoted := cleaned[cleaned.index(event.style, start) : end]):
                again = (e for e in _parser_events(quoted) if isinstance(e, ScalarEvent))
                event.value = next(again).value
        yield event


def _parser_events(text: str) -> Iterator[Event]:
    return YAML(typ="base", pure=True).parse(text)


def _clean(typed: str) -> str:
    cleaned = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", re.sub(r"\r+\n|\r", "\n", typed)))
    cleaned = _FENCE.sub("", cleaned.removesuffix("\x1a"))
    if control := _CONTROL.search(cleaned):
        line = cleaned.count("\n", 0, control.start()) + 1
        raise BadText(f"has the control character U+{ord(control[0]):04X}. Delete it.", line)
    if "\t" in cleaned:
        _refuse_mixed_indentation(cleaned)
    return cleaned if cleaned.isascii() else _CURLY.sub(_straighten, cleaned)


def _refuse_mixed_indentation(typed: str) -> None:
    """Tabs alone nest as they look. Among spaces, their width would be a guess."""
    indents = [re.match(r"[ \t]*+(?=[^#])", line) for line in typed.split("\n")]
    tabbed = [number for number, found in enumerate(indents, 1) if found and "\t" in found[0]]
    if tabbed and any(found and found[0].startswith(" ") for found in indents):
        raise BadText("is indented with a tab, other lines with spaces. Use spaces.", tabbed[0])


def _straighten(found: re.Match[str]) -> str:
    if found["keep"]:
        return found[0]
    inside = found["single"] if found["double"] is None else found["double"]
    return found["before"] + "'" + inside.replace("'", "''") + "'"


def _explain(error: MarkedYAMLError, cleaned: str) -> BadText:
    problem, context = error.problem or "", error.context or ""
    mark = error.problem_mark or error.context_mark
    if "flow" in context and "node" not in context:
        mark, hint = error.context_mark, "Is a comma or a closing bracket missing?"
    elif "quoted scalar" in context:
        mark, hint = error.context_mark, "Close the quotes. Put backslashes in 'single quotes'."
    elif "simple key" in context:
        mark, hint = error.context_mark, "Write a colon and a space between a key and its value."
    elif "mapping values" in problem:
        hint = "Check the indentation and the colon above, or put quotes around text with a colon."
    else:
        hint = "Check the indentation, and put quotes around text that starts with a symbol."
    line = min(mark.line + 1, cleaned.rstrip().count("\n") + 1)
    return BadText(f"is not valid YAML: {problem}. {hint}", line)


class _Builder:
    """Builds values from the parser's events, checking the limits before each step."""

    def __init__(self, stream: Iterator[Event]) -> None:
        self._stream = stream
        self._anchors: dict[str, tuple[YamlValue, int, int]] = {}  # value, size, depth
        self._size = self._deepest = 0
        self.lines: dict[Keys, int] = {}

    def document(self) -> YamlValue:
        found = None
        for event in self._stream:
            if isinstance(event, events.DocumentStartEvent):
                value = self._value(self._next_node(), ())
                if found is not None and value is not None:
                    raise BadText("starts a second document. Keep one in a file.", _line(event))
                found = found if value is None else value
        return found

    def _next_node(self) -> NodeEvent:
        event = next(self._stream)
        assert isinstance(event, NodeEvent)
        return event

    def _value(self, event: NodeEvent, keys: Keys) -> YamlValue:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                hint = "Put quotes around text that starts with *."
                raise BadText(f"*{event.anchor} names no finished anchor. {hint}", _line(event))
            value, size, depth = self._anchors[event.anchor]
            self._grow(size, len(keys) + depth, event)
            return value
        size, deepest, self._deepest = self._size, self._deepest, 0
        self._grow(1, len(keys), event)
        value = self._new_value(event, keys)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size, self._deepest - len(keys)
        self._deepest = max(deepest, self._deepest)
        return value

    def _grow(self, size: int, depth: int, event: Event) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if depth > MOST_DEPTH:
            raise BadText(f"is nested deeper than the limit of {MOST_DEPTH} levels.", _line(event))
        if self._size > MOST_VALUES:
            problem = f"has more values than the limit of {MOST_VALUES:,}, with aliases expanded."
            raise BadText(problem, _line(event))

    def _new_value(self, event: NodeEvent, keys: Keys) -> YamlValue:
        assert isinstance(event, ScalarEvent | events.CollectionStartEvent)
        if event.tag and not re.search(r":(str|int|float|bool|map|seq)$", str(event.tag)):
            hint = "Put quotes around text that starts with !."
            raise BadText(f"has a YAML tag, and those are not read. {hint}", _line(event))
        if isinstance(event, ScalarEvent):
            return None if not event.style and event.value in _NULLS else event.value
        if isinstance(event, events.MappingStartEvent):
            return self._mapping(keys)
        return self._sequence(keys)

    def _until_end(self) -> Iterator[NodeEvent]:
        """The start of each item or key, up to the end of the list or mapping."""
        while isinstance(event := next(self._stream), NodeEvent):
            yield event

    def _sequence(self, keys: Keys) -> list[YamlValue]:
        items: list[YamlValue] = []
        starts = []
        for event in self._until_end():
            place = (*keys, str(len(items) + 1))
            self.lines[place] = _line(event)
            items.append(self._value(event, place))
            starts.append(event)
        return _marked_if_ambiguous(items, starts)

    def _mapping(self, keys: Keys) -> dict[str, YamlValue]:
        found: dict[str, YamlValue] = {}
        merged: dict[str, tuple[str, YamlValue]] = {}
        seen: dict[str, int] = {}
        last: Event | None = None
        for key in self._until_end():
            if not isinstance(key, ScalarEvent):
                raise BadText("has a key that is not a name. Is a bracket doubled?", _line(key))
            name, event = normalise(key.value), self._next_node()
            if _is_tight(last, key) and getattr(event, "value", None) == "":
                # YAML reads {power: 0,5} as a key 5 without a value, which nobody means.
                previous = next(reversed(found))
                found[previous] = f"{found[previous]},{key.value}"
                last = key
                continue
            if name in seen:
                where = f"on line {seen[name]} and on line {_line(key)}"
                raise BadText(f"{quote(key.value)} is given twice, {where}.", _line(key))
            seen[name] = self.lines[(*keys, name)] = _line(key)
            value = self._value(event, (*keys, name))
            if name == "<<":
                merged, last = _merge(value, key), None
            else:
                found[key.value], last = value, event
        return dict(entry for name, entry in merged.items() if name not in seen) | found


def _merge(value: YamlValue, key: Event) -> dict[str, tuple[str, YamlValue]]:
    items = value if isinstance(value, list) else [value]
    mappings = [item for item in items if isinstance(item, dict)]
    if len(mappings) < len(items):
        raise BadText("<< can only merge mappings.", _line(key))
    return {normalise(k): (k, v) for mapping in reversed(mappings) for k, v in mapping.items()}


def _line(event: Event) -> int:
    return event.start_mark.line + 1


def _is_bare(event: Event | None) -> TypeGuard[ScalarEvent]:
    return isinstance(event, ScalarEvent) and not event.style


def _is_tight(left: Event | None, right: Event) -> bool:
    """Whether a comma without a space stands between digits, as in 0,5."""
    return (
        _is_bare(left)
        and _is_bare(right)
        and right.start_mark.index == left.end_mark.index + 1
        and bool(_DIGITS.fullmatch(left.value) and re.match(r"\d", right.value))
    )


def _marked_if_ambiguous(items: list[YamlValue], starts: Sequence[Event]) -> list[YamlValue]:
    """[3,2,1] is three numbers, but [1,000] and [0,5, 1,5] may not be what YAML makes of them."""
    pairs = list(pairwise(starts))
    spaced = any(right.start_mark.index > left.end_mark.index + 1 for left, right in pairs)
    for left, right in pairs:
        if not (isinstance(left, ScalarEvent) and isinstance(right, ScalarEvent)):
            continue
        if not _is_tight(left, right) or not right.value.isdigit():
            continue
        thousands = len(right.value) == 3 and len(left.value) <= 3 and left.value != "0"
        padded = re.match(r"0\d", right.value) is not None
        if thousands or padded or spaced or (len(items) == 2 and left.value == "0"):
            one = f"{left.value}{'' if thousands else '.'}{right.value}"
            doubt = (
                f"the comma in {left.value},{right.value} splits it into two items of the list. "
                f"Write one number without a comma ({one}), or put a space after every comma."
            )
            return AmbiguousList(items, doubt, only_if_real=not (thousands or padded))
    return items
