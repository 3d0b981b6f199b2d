"""Dotted paths such as hero.lock.month: which ones exist, and how to put a value at one."""

from simlab.inputs.models import RuleOptions
from simlab.inputs.names import match, nearest, normalise, quote, suggest
from simlab.inputs.problems import Keys, invalid, under
from simlab.kit.strategy import Strategy
from simlab.scenario.library import Library
from simlab.scenario.settings import Settings

SEATINGS = ("hero", "field", "lineup", "tournament")
CELL_KEYS = ("game", *Settings.model_fields, "rules", *SEATINGS)  # these can be swept
PLAN_KEYS = ("name", "plugins", "sweep", "tune")  # all cells share these
_MOST_KEYS = 8


def split_path(path: str) -> Keys:
    return tuple(map(normalise, path.split(".")))


def check_path(keys: Keys) -> None:
    if not all(keys) or len(keys) > _MOST_KEYS:
        raise invalid(f"{quote('.'.join(keys))} is not a path such as hero.lock.month.")
    if keys[0] in (*Settings.model_fields, "game", "name") and len(keys) > 1:
        raise invalid(f"{keys[0]} holds one value and has no {quote(keys[1])}.")


def unknown_path(keys: Keys, what: str, library: Library) -> str:
    """The message for a path whose first key is wrong, or is missing the keys above it."""
    wanted, paths = ".".join(keys), _setting_paths(library)
    if deeper := [path for path in paths if path.endswith(f".{wanted}")]:
        return f"unknown {what}. Did you mean {' or '.join(deeper[:2])}?"
    if near := nearest(keys[0], CELL_KEYS):
        return f"unknown {what}. Did you mean {'.'.join([near, *keys[1:]])}?"
    return f"unknown {what}. {suggest(wanted, [*CELL_KEYS, *paths])}"


def _setting_paths(library: Library) -> list[str]:
    """The paths of the rule options, and of all that a hero could be given."""
    game = library.game
    paths = [f"rules.{option}" for option in game.rules.model_fields]
    for option, counts in game.rules.counted().items():
        paths += [f"rules.{option}.{name}" for name in counts.names]
    paths += ["hero.mistakes", "hero.never", "hero.budget"]
    for part in game.decisions:
        above = "hero" if len(game.decisions) == 1 else f"hero.{part}"
        paths.append(above)
        paths += [f"{above}.{name}" for s in library.of(part).values() for name in s.parameters]
    return list(dict.fromkeys(paths))


def holds(tree: object, keys: Keys) -> bool:
    """Whether anything was typed at this path."""
    if not keys or tree is None:
        return tree is not None
    if isinstance(tree, list):
        tree = {str(place): item for place, item in enumerate(tree, 1)}
    mapping = tree if isinstance(tree, dict) else {"name": tree}
    key = match(keys[0], mapping)
    return key is not None and holds(mapping[key], keys[1:])


def put(tree: object, keys: Keys, value: object) -> object:
    """A copy of the tree with the value at the path. A strategy's name grows into a mapping."""
    if not keys:
        return value
    key = keys[0]
    if isinstance(tree, list):
        if key not in map(str, range(1, len(tree) + 1)):
            raise invalid(f"the list has only the places 1 to {len(tree)}.", key)
        place = int(key) - 1
        return [*tree[:place], under(key, put, tree[place], keys[1:], value), *tree[place + 1 :]]
    if not isinstance(tree, dict):
        tree = {"name": tree} if isinstance(tree, str | Strategy) else {}
    spelt = match(key, tree) or key
    return tree | {spelt: under(key, put, tree.get(spelt), keys[1:], value)}


def put_rule(rules: object, keys: Keys, value: object, model: type[RuleOptions]) -> object:
    """Like `put`, but one face of a die or colour of a deck leaves the others as they are."""
    rules = {} if rules is None else rules
    if not keys:
        if not (isinstance(rules, dict) and isinstance(value, dict)):
            return value  # its reader will say what is wrong
        for option, item in value.items():
            rules = put(rules, (option,), item)
        return rules
    if not isinstance(rules, dict):
        return rules  # likewise
    if len(keys) > 1 and (counts := model.counted().get(keys[0])):
        current = rules.get(match(keys[0], rules), model.model_fields[keys[0]].default)
        rules = put(rules, keys[:1], under(keys[0], counts.by_name, current))
    return put(rules, keys, value)
