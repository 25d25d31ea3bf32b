"""Reading the texts of nested values: paths into objects, lists of lines, and chats.

A nested value may also stand as JSON text, as it does in a CSV file, or in a JSON column whose
values have no common type. Both forms are read alike.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.errors import StsError
from sts_lib.tables.columns import find_column, is_text
from sts_lib.tables.schemas import map_leaves

MAX_STEPS = 16
"""A path may go this deep into a column."""
MAX_DEPTH = 100
"""JSON text that is nested more deeply is one text, as it stands."""
USER = "user"
_USUAL_ROLES = {"human": USER, "gpt": "assistant", "bot": "assistant", "model": "assistant"}
_MESSAGE_KEYS = (("role", "content"), ("from", "value"))


class Field(NamedTuple):
    """A field is a column, or what some steps lead to inside it."""

    column: str
    steps: tuple[str, ...] = ()

    @classmethod
    def named(cls, names: Sequence[str], wanted: str, option: str) -> Self:
        """Read a dotted path. A column's own name may hold dots, so the longest name wins."""
        words = wanted.split(".")
        for count in range(len(words), 0, -1):
            try:
                column = find_column(names, ".".join(words[:count]), option)
            except StsError:
                continue
            if len(words) - count > MAX_STEPS:
                raise StsError(f"A path may go {MAX_STEPS} steps deep, and {wanted!r} goes deeper.")
            return cls(column, tuple(words[count:]))
        return cls(find_column(names, wanted, option))

    @property
    def name(self) -> str:
        return ".".join([self.column, *self.steps])

    def cells(self, rows: pa.Table) -> pa.Array:
        """Give each row's value, or null. What lies inside a list or a text comes as JSON text."""
        cells, steps = self._through_structs(rows)
        if not steps:
            return cells
        found = (_at(value, steps) for value in python_values(cells))
        return pa.array(map(as_bytes, found), pa.large_binary())

    def is_in(self, first_rows: pa.Table) -> bool:
        """Tell whether the schema has this path, or else one of the rows does."""
        _cells, steps = self._through_structs(first_rows)
        return not steps or self.cells(first_rows).null_count < max(len(first_rows), 1)

    def _through_structs(self, rows: pa.Table) -> tuple[pa.Array, tuple[str, ...]]:
        cells, steps = rows[self.column], self.steps
        while steps and pa.types.is_struct(cells.type) and steps[0] in cells.type.names:
            cells, steps = pc.struct_field(cells, [steps[0]]), steps[1:]
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        if is_text(cells.type):
            cells = cells.cast(pa.large_binary())
        return cells.combine_chunks(), steps


class Turns(NamedTuple):
    """Row i has `texts[offsets[i]:offsets[i + 1]]`. It has one, unless it is a longer chat."""

    offsets: np.ndarray
    texts: pa.Array
    is_attachment: np.ndarray
    """An attachment is an image, a tool call or the like. Its text is its JSON."""

    @classmethod
    def of(cls, cells: pa.Array, roles: Collection[str] = ()) -> Self:
        """A list of strings gives its lines as one text. A chat gives the turns of the `roles`."""
        if is_text(cells.type):
            plain, is_nested = cells, np.asarray(pc.starts_with(cells, "[").fill_null(False))
        else:
            plain, is_nested = pa.nulls(len(cells), pa.large_binary()), np.ones(len(cells), bool)
        counts = np.ones(len(cells), np.int64)
        if not is_nested.any():
            return cls(np.arange(len(cells) + 1), plain, is_nested)
        # Only the nested values pass through Python.
        wanted = set(map(usual_role, roles or [USER]))
        rows = [_turns(value, wanted) or [None] for value in python_values(cells.filter(is_nested))]
        turns, counts[is_nested] = [turn for row in rows for turn in row], list(map(len, rows))
        owners = np.repeat(np.arange(len(cells)), counts)
        is_turn, is_attachment = is_nested[owners], np.zeros(len(owners), bool)
        is_attachment[is_turn] = [not _is_line(turn) for turn in turns]
        found = pa.array(map(as_bytes, turns), pa.large_binary())
        texts = pc.replace_with_mask(plain.take(owners), is_turn, found)
        return cls(np.append(0, np.cumsum(counts)), texts, is_attachment)


def python_values(cells: pa.Array) -> list[Any]:
    """Give each value, with its texts as bytes, since a file's strings may be invalid UTF-8."""
    kind = map_leaves(cells.type, lambda leaf: pa.large_binary() if is_text(leaf) else leaf)
    return cells.cast(kind).to_pylist()


def as_bytes(value: Any) -> bytes | None:
    """Give a text as it is, and anything else as JSON without its null keys."""
    if value is None or isinstance(value, bytes):
        return value
    if not isinstance(value, str):
        value = json.dumps(_plain(value), ensure_ascii=False, sort_keys=True, default=str)
    return value.encode(errors="surrogatepass")


def roles_in(cells: pa.Array) -> set[str]:
    """Give the roles of the chats among these values. There are none if none is a chat."""
    if not is_text(cells.type) and not pa.types.is_nested(cells.type):
        return set()
    chats = (_messages(_parsed(value)) for value in python_values(cells))
    return {role for chat in chats for role, _content in chat}


def holds_texts(kind: pa.DataType) -> bool:
    """Tell whether a type is that of a text, of a list of texts, or of a chat."""
    if not isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return is_text(kind)
    item = kind.value_type
    if pa.types.is_struct(item):
        return any(set(keys) <= set(item.names) for keys in _MESSAGE_KEYS)
    return is_text(item) or pa.types.is_map(item)


def paths_into(name: str, kind: pa.DataType) -> Iterator[str]:
    """Give the paths that lead to texts in a column, for a message to offer."""
    if holds_texts(kind):
        yield name
    elif pa.types.is_struct(kind):
        for field in kind:
            yield from paths_into(f"{name}.{field.name}", field.type)
    elif isinstance(kind, pa.ListType | pa.LargeListType):
        yield from paths_into(name, kind.value_type) if kind.value_type.num_fields else ()


def usual_role(role: str) -> str:
    return _USUAL_ROLES.get(role.casefold(), role.casefold())


def _is_line(value: Any) -> bool:
    return isinstance(value, str | bytes | None)


def _string(value: Any) -> Any:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def _plain(value: Any) -> Any:
    if isinstance(value := _unmapped(value), dict):
        return {str(key): _plain(each) for key, each in value.items() if each is not None}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else _string(value)


def _unmapped(value: Any) -> Any:
    """Arrow gives a map as a list of pairs."""
    if isinstance(value, list) and value and isinstance(value[0], tuple):
        return {_string(key): each for key, each in value}
    return value


def _parsed(value: Any) -> Any:
    """Give the list or object that a JSON text stands for, and any other value as it is."""
    if isinstance(value, str | bytes) and value[:1] in ("[", "{", b"[", b"{"):
        try:
            parsed = json.loads(value)
        except (ValueError, RecursionError):
            return value
        return value if _is_too_deep(parsed) else parsed
    return _unmapped(value)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        items = (x for each in level for x in (each.values() if isinstance(each, dict) else each))
        if not (level := [item for item in items if isinstance(item, dict | list)]):
            return False
    return True


def _at(value: Any, steps: Sequence[str]) -> Any:
    """A number picks a list's item, counted from 0. A key is looked up in each of its items."""
    if not steps:
        return value
    value, step = _parsed(value), steps[0]
    if isinstance(value, dict):
        return _at(value.get(step), steps[1:])
    if not isinstance(value, list):
        return None
    if step.removeprefix("-").isdecimal():
        return _at(value[int(step)], steps[1:]) if -len(value) <= int(step) < len(value) else None
    found = [each for item in value if (each := _at(item, steps)) is not None]
    return [x for each in found for x in (each if isinstance(each, list) else [each])] or None


def _messages(value: Any) -> list[tuple[str, Any]]:
    """Give each role and its content. There are none unless the value is a chat."""
    messages, has_content = [], False
    for item in filter(None, map(_unmapped, value)) if isinstance(value, list) else ():
        keys = [x for x in _MESSAGE_KEYS if isinstance(item, dict) and item.get(x[0])]
        if not keys:
            return []
        role, content = keys[0]
        has_content |= content in item
        said = item.get(content) or item.get("tool_calls") or item.get("function_call")
        messages.append((usual_role(str(_string(item[role]))), said))
    return messages if has_content else []  # A list of mails has `from` too, but no `value`.


def _turns(value: Any, roles: Collection[str]) -> list[Any]:
    """Give texts, and attachments as they are. What is no chat and no list of lines is one text."""
    parsed = _parsed(value)
    if messages := _messages(parsed):
        return [turn for role, content in messages if role in roles for turn in _parts(content)]
    if isinstance(parsed, list) and all(map(_is_line, parsed)):
        return [_joined(parsed)]
    return [as_bytes(value)]


def _parts(content: Any) -> list[Any]:
    """Give a message's text, and then its attachments."""
    lines, attachments = [], []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, dict) and part.get("text") is not None:
            lines.append(part["text"])
        elif isinstance(part, dict | list):
            attachments.append(part)
        else:
            lines.append(part)
    return [_joined(lines), *attachments]


def _joined(lines: list[Any]) -> bytes:
    return b"\n".join(filter(None, map(as_bytes, lines)))
