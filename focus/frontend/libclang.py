"""The calls into libclang that building a loop tree needs.

The Python bindings lack operators and constants, raise on kinds newer than themselves and on
paths that aren't UTF-8, and spend most of a walk on checks. So these go to the C interface.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Container
from concurrent.futures import Future
from ctypes import (
    CFUNCTYPE,
    Structure,
    byref,
    c_char_p,
    c_double,
    c_int,
    c_longlong,
    c_uint,
    c_void_p,
)
from ctypes import py_object as c_object
from pathlib import Path
from typing import Any

from clang import cindex
from clang.cindex import Cursor, SourceLocation, SourceRange

from focus.frontend.tree import Category, Extent, Type


class _String(Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    return CFUNCTYPE(result, *arguments)((f"clang_{name}", cindex.conf.lib))


_Visitor = CFUNCTYPE(c_int, Cursor, Cursor, c_object)
_Task = CFUNCTYPE(None, c_void_p)

kind = _bind("getCursorKind", c_int, Cursor)
referenced = _bind("getCursorReferenced", Cursor, Cursor)
canonical = _bind("getCanonicalCursor", Cursor, Cursor)
initialiser = _bind("Cursor_getVarDeclInitializer", Cursor, Cursor)
has_static_storage = _bind("Cursor_hasVarDeclGlobalStorage", c_int, Cursor)
is_definition = _bind("isCursorDefinition", c_uint, Cursor)
linkage = _bind("getCursorLinkage", c_int, Cursor)
_is_bit_field = _bind("Cursor_isBitField", c_uint, Cursor)
_visit = _bind("visitChildren", c_uint, Cursor, _Visitor, c_object)
_owner = _bind("getCursorSemanticParent", Cursor, Cursor)
_spelling = _bind("getCursorSpelling", _String, Cursor)
_printed = _bind("getCursorPrettyPrinted", _String, Cursor, c_void_p)
_bytes = _bind("getCString", c_char_p, _String)
_dispose_string = _bind("disposeString", None, _String)
_location = _bind("getCursorLocation", SourceLocation, Cursor)
_in_system_header = _bind("Location_isInSystemHeader", c_int, SourceLocation)
_range = _bind("getCursorExtent", SourceRange, Cursor)
_range_start = _bind("getRangeStart", SourceLocation, SourceRange)
_range_end = _bind("getRangeEnd", SourceLocation, SourceRange)
_position = _bind("getFileLocation", None, SourceLocation, *[c_void_p] * 4)
_expansion = _bind("getExpansionLocation", None, SourceLocation, *[c_void_p] * 4)
_file_name = _bind("getFileName", _String, c_void_p)
_type = _bind("getCursorType", cindex.Type, Cursor)
_canonical_type = _bind("getCanonicalType", cindex.Type, cindex.Type)
_size = _bind("Type_getSizeOf", c_longlong, cindex.Type)
_alignment = _bind("Type_getAlignOf", c_longlong, cindex.Type)
_is_const = _bind("isConstQualifiedType", c_uint, cindex.Type)
_is_volatile = _bind("isVolatileQualifiedType", c_uint, cindex.Type)
_unqualified = _bind("getUnqualifiedType", cindex.Type, cindex.Type)
_type_spelling = _bind("getTypeSpelling", _String, cindex.Type)
_type_declaration = _bind("getTypeDeclaration", Cursor, cindex.Type)
_binary_kind = _bind("getCursorBinaryOperatorKind", c_int, Cursor)
_binary_spelling = _bind("getBinaryOperatorKindSpelling", _String, c_int)
_unary_kind = _bind("getCursorUnaryOperatorKind", c_int, Cursor)
_unary_spelling = _bind("getUnaryOperatorKindSpelling", _String, c_int)
_evaluate = _bind("Cursor_Evaluate", c_void_p, Cursor)
_result_kind = _bind("EvalResult_getKind", c_int, c_void_p)
_result_value = _bind("EvalResult_getAsLongLong", c_longlong, c_void_p)
_result_float = _bind("EvalResult_getAsDouble", c_double, c_void_p)
_dispose_result = _bind("EvalResult_dispose", None, c_void_p)
_target = _bind("getTranslationUnitTargetInfo", c_void_p, c_void_p)
_pointer_width = _bind("TargetInfo_getPointerWidth", c_int, c_void_p)
_dispose_target = _bind("TargetInfo_dispose", None, c_void_p)
_format = _bind("formatDiagnostic", _String, c_void_p, c_uint)
_execute_on_thread = _bind("executeOnThread", None, _Task, c_void_p, c_uint)

LARGEST_INITIALISER = 4096
"""In bytes of the variable. A larger one is a table of data, and slow to walk."""
_NUMBERS = re.compile(r"(?:[-+{}(), ]++|\d[\w.]*+)*+", re.ASCII)
_STACK_BYTES = 256 << 20

# The numbers are those of clang-c/Index.h.
_VISIT_NEXT = 1
_VISIT_WITHIN = 2
_INTEGER_RESULT = 1
_FLOAT_RESULT = 2
_UNION = 3
_VARIABLE = 9
_REFERENCE = 101
_BRACED_LIST = 119
_BUILT_IN = range(3, 24)
_ATOMIC = 177
_WITH_PLACE = 1
_INCREMENTS = {1: "x++", 2: "x--", 3: "++x", 4: "--x"}
_CATEGORIES = {
    **dict.fromkeys([*range(3, 21), 106], Category.INTEGER),
    **dict.fromkeys([21, 22, 23, 30, 31, 32, 100], Category.FLOAT),
    101: Category.POINTER,
    105: Category.RECORD,
    **dict.fromkeys([110, 111], Category.FUNCTION),
    **dict.fromkeys([112, 114, 115], Category.ARRAY),
}


def on_deep_stack[Result](task: Callable[[], Result]) -> Result:
    """Runs a task where libclang has room to recurse. Only the stack that is used takes memory.

    On its own 8 MB, libclang kills the process on long expressions that the compiler accepts.
    """
    os.environ.setdefault("LIBCLANG_NOTHREADS", "1")
    outcome: Future[Result] = Future()

    def run(_data: object) -> None:
        try:
            outcome.set_result(task())
        except Exception as error:
            outcome.set_exception(error)

    _execute_on_thread(_Task(run), None, _STACK_BYTES)
    return outcome.result()


@_Visitor  # type: ignore[untyped-decorator]
def _collect(child: Cursor, _parent: Cursor, found: list[Cursor]) -> int:
    found.append(child)
    return _VISIT_NEXT


def children(cursor: Cursor) -> list[Cursor]:
    found: list[Cursor] = []
    _visit(cursor, _collect, found)
    return found


@_Visitor  # type: ignore[untyped-decorator]
def _select(child: Cursor, parent: Cursor, search: tuple[Container[int], list[Cursor]]) -> int:
    kinds, found = search
    if (code := child._kind_id) in kinds:
        found.append(child)
    is_data = code == _BRACED_LIST and parent._kind_id == _VARIABLE and _is_numbers(parent)
    return _VISIT_NEXT if is_data else _VISIT_WITHIN


def descendants(cursor: Cursor, kinds: Container[int]) -> list[Cursor]:
    """Those of these kinds, in the order of the source. Large tables of numbers are passed over."""
    found: list[Cursor] = []
    _visit(cursor, _select, (kinds, found))
    return found


def _is_numbers(variable: Cursor) -> bool:
    """Whether it is a large table that is initialised with numbers alone.

    libclang prints a table, its macros expanded, many times faster than Python can visit it.
    """
    if _size(_type(variable)) <= LARGEST_INITIALISER:
        return False
    text = _text(on_deep_stack(lambda: _printed(variable, None)))
    _, equals, initialiser = text.rpartition("}")[0].partition(" = {")
    return bool(equals and _NUMBERS.fullmatch(initialiser))


def references(cursor: Cursor) -> Counter[str]:
    """How often each name is used below a cursor, even in `sizeof` and in initialisers."""
    return Counter(map(name, descendants(cursor, {_REFERENCE})))


def _text(string: _String) -> str:
    text = os.fsdecode(_bytes(string) or b"")
    _dispose_string(string)
    return text


def fatal_error(unit: cindex.TranslationUnit) -> str | None:
    """The error that made libclang stop reading, if any did."""
    for diagnostic in unit.diagnostics:
        if diagnostic.severity == cindex.Diagnostic.Fatal:
            return _text(_format(diagnostic.ptr, _WITH_PLACE))
    return None


def name(cursor: Cursor) -> str:
    return _text(_spelling(cursor))


def binary_operator(cursor: Cursor) -> str:
    return _text(_binary_spelling(_binary_kind(cursor)))


def unary_operator(cursor: Cursor) -> str:
    code = _unary_kind(cursor)
    return _INCREMENTS.get(code) or _text(_unary_spelling(code))


def integer_value(cursor: Cursor) -> int | None:
    return _value(cursor, _INTEGER_RESULT, _result_value)


def float_value(cursor: Cursor) -> float | None:
    return _value(cursor, _FLOAT_RESULT, _result_float)


def _value[Result](cursor: Cursor, wanted: int, read: Callable[[int], Result]) -> Result | None:
    result = _evaluate(cursor)
    if not result:
        return None
    value = read(result) if _result_kind(result) == wanted else None
    _dispose_result(result)
    return value


class Types:
    """The types of one file's cursors, each described once."""

    def __init__(self) -> None:
        self._known: dict[int | None, Type] = {}

    def of(self, cursor: Cursor) -> Type:
        written = _type(cursor)
        address = written.data[0]
        if address not in self._known:
            self._known[address] = _describe(written)
        return self._known[address]


def _describe(written: cindex.Type) -> Type:
    found = _canonical_type(written)
    category = _CATEGORIES.get(found._kind_id, Category.OTHER)
    # Asking the size of a built-in function's placeholder type crashes libclang.
    if category is Category.OTHER:
        return Type(category, 0, is_plain=found._kind_id != _ATOMIC)
    is_union = category is Category.RECORD and kind(_type_declaration(found)) == _UNION
    return Type(
        category,
        max(_size(found), 0),
        _text(_type_spelling(written if category is Category.ARRAY else _unqualified(written))),
        _text(_type_spelling(_unqualified(found))) if found._kind_id in _BUILT_IN else "",
        is_const=bool(_is_const(found)),
        is_plain=not (is_union or _is_volatile(found)),
    )


def is_plain_member(use: Cursor) -> bool:
    """Whether a member has bytes of its own, at an address that a pointer could hold."""
    member = referenced(use)
    owner = _owner(member)
    is_packed = _alignment(_type(owner)) < _alignment(_type(member))
    return not (is_packed or kind(owner) == _UNION or _is_bit_field(member))


def starts_in_macro_argument(cursor: Cursor) -> bool:
    offset = c_uint()
    _expansion(_range_start(_range(cursor)), None, None, None, byref(offset))
    return offset.value != extent(cursor).start


def in_system_header(cursor: Cursor) -> bool:
    return bool(_in_system_header(_location(cursor)))


def file_handle(cursor: Cursor) -> cindex.File:
    file = cindex.c_object_p()
    _position(_range_start(_range(cursor)), byref(file), None, None, None)
    return cindex.File(file)


def file_of(cursor: Cursor) -> Path:
    return Path(_text(_file_name(file_handle(cursor).obj)))


def pointer_size(unit: cindex.TranslationUnit) -> int:
    target = _target(unit.obj)
    bits: int = _pointer_width(target)
    _dispose_target(target)
    return bits // 8


def extent(cursor: Cursor) -> Extent:
    whole, start, end = _range(cursor), c_uint(), c_uint()
    _position(_range_start(whole), None, None, None, byref(start))
    _position(_range_end(whole), None, None, None, byref(end))
    return Extent(start.value, max(start.value, end.value))
