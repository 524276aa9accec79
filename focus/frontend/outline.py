"""What one C file defines, needs, names and includes: all that loading a program asks of it."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from clang import cindex
from clang.cindex import Cursor, CursorKind, LinkageKind, StorageClass, TypeKind

from focus.frontend import libclang, zig
from focus.frontend.parse import parse
from focus.frontend.platform import Platform

_MISSING_HEADER = re.compile(r"'(.+?)' file not found")
_FILE_OPENERS = frozenset({"fopen", "fopen64", "freopen", "open", "open64", "creat"})
_STRING_FILLERS = frozenset({"sprintf", "snprintf", "strcpy", "strncpy"})
_PRINTERS = frozenset({"printf", "fprintf", "perror", "puts"})
_NEVER_RETURN = frozenset({"exit", "_exit", "_Exit", "abort"})
_ENDINGS = _NEVER_RETURN | {
    *("quick_exit", "__assert_fail", "__assert", "__builtin_trap", "__builtin_abort"),
    *("raise", "kill", "err", "errx", "error"),
}


@dataclass(frozen=True)
class Main:
    returns_int: bool
    is_void: bool
    has_bare_return: bool
    may_fall_off_end: bool
    returns_constant: bool
    """Whether every way out of it gives one and the same number."""
    outputs: frozenset[int]
    """Each N for which `argv[N]` names a file that is only written."""


@dataclass(frozen=True)
class Outline:
    main: Main | None
    defines: frozenset[str]
    """Functions and variables that other files can link to."""
    functions: frozenset[str]
    """Those that get code in its object. A library in a header, such as stb, has them too."""
    needs: frozenset[str]
    """Those that the file uses and leaves to the linker."""
    from_library: frozenset[str]
    """The needs that a system header declares."""
    may_end_early: bool
    """Whether it can end the process other than by a constant `exit` that closes main."""
    strings: frozenset[str]
    """String literals, after macros are expanded and adjacent ones joined."""
    only_written: frozenset[str]
    """The strings that name files which are opened, and only ever for writing."""
    headers: tuple[Path, ...]
    """Every included file that is not the platform's, in order."""
    missing_header: str | None
    errors: tuple[str, ...]


def outline(source: Path, flags: Sequence[str], platform: Platform) -> Outline:
    unit = parse(source, flags, platform)
    declarations = _own_declarations(unit)
    definitions = {each.spelling: each for each in declarations if _is_linkable_definition(each)}
    uses = _Uses(declarations)
    needs = {name: each for name, each in uses.externals.items() if name not in definitions}
    main = definitions.get("main")
    errors = [each for each in unit.diagnostics if each.severity >= cindex.Diagnostic.Error]
    missing = (_MISSING_HEADER.match(each.spelling) for each in errors)
    included = dict.fromkeys(Path(each.include.name) for each in unit.get_includes())
    return Outline(
        main=_main(main) if main is not None and main.kind == CursorKind.FUNCTION_DECL else None,
        defines=frozenset(definitions),
        functions=frozenset(
            each.spelling
            for each in declarations
            if _is(each, CursorKind.FUNCTION_DECL) and libclang.is_definition(each)
        )
        & (uses.names | definitions.keys()),
        needs=frozenset(needs),
        from_library=frozenset(
            name for name, each in needs.items() if libclang.in_system_header(each.canonical)
        ),
        may_end_early=uses.endings > _closing_exits(main),
        strings=frozenset(uses.strings),
        only_written=frozenset(uses.written - uses.read),
        headers=tuple(path.resolve() for path in included if not path.is_relative_to(zig.ROOT)),
        missing_header=next((match[1] for match in missing if match), None),
        errors=tuple(each.format() for each in errors),
    )


def passes_doubles(
    source: Path, flags: Sequence[str], platform: Platform, functions: Collection[str]
) -> bool:
    """Whether a call to one of the functions has a pointer to doubles as its first argument."""
    declarations = _own_declarations(parse(source, flags, platform))
    for call in _find(declarations, CursorKind.CALL_EXPR):
        if call.spelling in functions and (arguments := list(call.get_arguments())):
            element = _without_casts(arguments[0]).type.get_canonical()
            while (inner := _pointee(element)).kind != TypeKind.INVALID:
                element = inner
            if element.kind == TypeKind.DOUBLE:
                return True
    return False


class _Uses:
    """One pass, in the order of the source, over the names and strings that the code uses."""

    def __init__(self, declarations: Sequence[Cursor]) -> None:
        self.externals: dict[str, Cursor] = {}
        self.names: set[str] = set()
        self.endings = 0
        self.strings: set[str] = set()
        self.written: set[str] = set()
        self.read: set[str] = set()
        self._filled: dict[int, list[str]] = {}

        names: dict[int, str] = {}
        call = last_call = None
        arguments: list[tuple[str, Cursor]] = []
        kinds = CursorKind.DECL_REF_EXPR, CursorKind.CALL_EXPR, CursorKind.STRING_LITERAL
        reference_kind, call_kind, _ = (kind.value for kind in kinds)
        for cursor in _find(declarations, *kinds):
            if cursor._kind_id == reference_kind:
                target = libclang.referenced(cursor)
                if (name := names.get(address := target.data[0])) is None:
                    target._tu = cursor._tu
                    name = names[address] = self._note_reference(target)
                self.endings += name in _ENDINGS
                # The first name within a call is the function called.
                if call is not None and name in _FILE_OPENERS:
                    self._note_opening(name, list(call.get_arguments()))
                elif call is not None and name in _STRING_FILLERS:
                    self._note_filling(list(call.get_arguments()))
                call = None
            elif cursor._kind_id == call_kind:
                call = last_call = cursor
            else:
                self.strings.add(text := _text(cursor))
                if last_call is not None:
                    arguments.append((text, last_call))
        self.read.update(
            text for text, call in arguments if text in self.written and _may_read(call, text)
        )

    def _note_reference(self, target: Cursor) -> str:
        self.names.add(libclang.name(target))
        if target.linkage != LinkageKind.EXTERNAL or target.kind == CursorKind.ENUM_CONSTANT_DECL:
            return ""
        self.externals[target.spelling] = target
        return str(target.spelling)

    def _note_opening(self, function: str, arguments: Sequence[Cursor]) -> None:
        if len(arguments) < 2:
            return
        if function.startswith("f"):
            modes = self._values(arguments[1])
            writes = bool(modes) and all(map(_mode_only_writes, modes))
        else:
            access = libclang.integer_value(arguments[1]) or 0
            writes = function == "creat" or access & os.O_ACCMODE == os.O_WRONLY
        (self.written if writes else self.read).update(self._values(arguments[0]))

    def _note_filling(self, arguments: Sequence[Cursor]) -> None:
        if arguments and (variable := _without_casts(arguments[0]).referenced) is not None:
            self._filled[variable.hash] = _strings(arguments[1:])

    def _values(self, expression: Cursor) -> list[str]:
        """The literals in an expression, or those last put in the variable that it names."""
        expression = _without_casts(expression)
        if not _is(expression, CursorKind.DECL_REF_EXPR):
            return _strings([expression])
        variable = expression.referenced
        return self._filled.get(variable.hash) or _strings([variable])


def _may_read(call: Cursor, name: str) -> bool:
    """Whether the call hands a file's name to a function of the program's own."""
    function = call.referenced
    if function is None or function.spelling in _FILE_OPENERS | _STRING_FILLERS:
        return False
    return not libclang.in_system_header(function) and name in _strings([call])


def _mode_only_writes(mode: str) -> bool:
    return mode.startswith("w") or (mode.startswith("a") and "+" not in mode)


def _own_declarations(unit: cindex.TranslationUnit) -> list[Cursor]:
    kinds = CursorKind.FUNCTION_DECL.value, CursorKind.VAR_DECL.value
    top = [each for each in libclang.children(unit.cursor) if each._kind_id in kinds]
    for each in top:
        each._tu = unit
    return [
        each for each in top if not libclang.in_system_header(each) or _is_in_library_header(each)
    ]


def _is_in_library_header(declaration: Cursor) -> bool:
    """Whether it is code from an installed header, such as stb's, and not the platform's."""
    return bool(libclang.is_definition(declaration)) and not libclang.file_of(
        declaration
    ).is_relative_to(zig.ROOT)


def _is_linkable_definition(declaration: Cursor) -> bool:
    tentative = (
        declaration.kind == CursorKind.VAR_DECL and declaration.storage_class != StorageClass.EXTERN
    )
    external = declaration.linkage == LinkageKind.EXTERNAL
    return bool(external and (tentative or declaration.is_definition()))


def _main(function: Cursor) -> Main:
    *_, body = function.get_children()
    last = list(body.get_children())[-1:]
    result = function.result_type.get_canonical().kind
    returns = [libclang.children(each) for each in _find([body], CursorKind.RETURN_STMT)]
    falls_off = not any(
        _is(each, CursorKind.RETURN_STMT) or each.spelling in _NEVER_RETURN for each in last
    )
    values = {libclang.integer_value(value) for each in returns for value in each}
    values.update([0] * falls_off)
    return Main(
        returns_int=result == TypeKind.INT,
        is_void=result == TypeKind.VOID,
        has_bare_return=not all(returns),
        may_fall_off_end=falls_off,
        returns_constant=len(values) <= 1 and None not in values,
        outputs=_outputs(function),
    )


def _outputs(main: Cursor) -> frozenset[int]:
    parameters = list(main.get_arguments())
    if len(parameters) < 2:
        return frozenset()
    argv = parameters[1].spelling

    def number(expression: Cursor) -> int | None:
        if _is(expression := _without_casts(expression), CursorKind.ARRAY_SUBSCRIPT_EXPR):
            array, index = expression.get_children()
            return libclang.integer_value(index) if array.spelling == argv else None
        return None

    subscripts = map(number, _find([main], CursorKind.ARRAY_SUBSCRIPT_EXPR))
    uses = Counter(each for each in subscripts if each is not None)
    if uses.total() != sum(
        each.spelling == argv for each in _find([main], CursorKind.DECL_REF_EXPR)
    ):
        return frozenset()  # It is moved, or handed on.
    written = set()
    for call in _find([main], CursorKind.CALL_EXPR):
        arguments = list(call.get_arguments())
        modes = _strings(arguments[1:]) if call.spelling in ("fopen", "freopen") else []
        if modes and all(mode.startswith("w") for mode in modes):
            written.add(number(arguments[0]))
        elif call.spelling not in _PRINTERS:
            continue
        uses.subtract(each for each in map(number, arguments) if each is not None)
    return frozenset(each for each in written if each is not None and not uses[each])


def _closing_exits(main: Cursor | None) -> int:
    """1 if main's last statement is an `exit` with a constant, and it has no other way out."""
    if main is None or any(True for _ in _find([main], CursorKind.RETURN_STMT)):
        return 0
    last = [each for body in libclang.children(main)[-1:] for each in libclang.children(body)[-1:]]
    return sum(
        libclang.name(call) in _NEVER_RETURN
        and all(libclang.integer_value(each) is not None for each in libclang.children(call)[1:])
        for call in last
    )


def _strings(roots: Sequence[Cursor]) -> list[str]:
    return [_text(each) for each in _find(roots, CursorKind.STRING_LITERAL)]


def _text(literal: Cursor) -> str:
    # libclang spells a literal in ASCII, with escapes that Python shares. Wide ones name no file.
    if not (spelling := literal.spelling.removeprefix("u8")).startswith('"'):
        return ""
    return os.fsdecode(spelling[1:-1].encode().decode("unicode_escape").encode("latin-1"))


def _without_casts(expression: Cursor) -> Cursor:
    wrappers = CursorKind.UNEXPOSED_EXPR, CursorKind.CSTYLE_CAST_EXPR, CursorKind.PAREN_EXPR
    while _is(expression, *wrappers) and (inner := list(expression.get_children())):
        expression = inner[-1]
    return expression


def _pointee(kind: cindex.Type) -> cindex.Type:
    return kind.get_pointee() if kind.kind == TypeKind.POINTER else kind.get_array_element_type()


def _is(cursor: Cursor, *kinds: CursorKind) -> bool:
    # `Cursor.kind` raises for the kinds that the bindings lack.
    return any(cursor._kind_id == kind.value for kind in kinds)


def _find(roots: Sequence[Cursor], *kinds: CursorKind) -> Iterator[Cursor]:
    """The nodes of these kinds at or below the roots, in the order of the source."""
    wanted = {kind.value for kind in kinds}
    for root in roots:
        for cursor in (root, *libclang.descendants(root, wanted)):
            if cursor._kind_id in wanted:
                cursor._tu = root._tu
                yield cursor
