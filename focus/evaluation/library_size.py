"""Measures how much of a binary is the C library's."""

from dataclasses import replace
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Symbol, SymbolTableSection

from focus.evaluation.bench import Bench
from focus.evaluation.image import read_image

_EMPTY_MAIN = b"#undef main\nint main(void) { return 0; }\n"
"""A source's flags may rename its `main`."""


def library_size(bench: Bench, level: str, binary: Path) -> int:
    """The size of an empty program that is linked to all that `binary` takes from libraries.

    Unlike a sum over symbols, this covers the library's strings, tables and padding.
    """
    program = bench.program
    # Asking for a symbol that no library has does nothing, but a program may have its own `qsort`.
    own = {name for source in program.sources for name in source.functions}
    wanted = [f"-Wl,-u,{name}" for name in _linkable(_symbols(binary)) if name not in own]
    own_objects = (".o", ".a")
    empty = replace(
        program,
        sources=(replace(program.sources[0], text=_EMPTY_MAIN),),
        link_flags=(*wanted, *(f for f in program.link_flags if not f.endswith(own_objects))),
    )
    built = bench.keep(bench.toolchain.plan(empty, level, ()))
    main = sum(symbol["st_size"] for symbol in _symbols(built.path) if symbol.name == "main")
    return read_image(built.path).size - int(main)


def _symbols(binary: Path) -> list[Symbol]:
    with binary.open("rb") as stream:
        table = ELFFile(stream).get_section_by_name(".symtab")
        return [*table.iter_symbols()] if isinstance(table, SymbolTableSection) else []


def _linkable(symbols: list[Symbol]) -> list[str]:
    # musl has weak aliases of a `dummy` for its unused parts. Asking for one links the part.
    placeholders = {symbol["st_value"] for symbol in symbols if symbol.name.startswith("dummy")}
    return [
        symbol.name
        for symbol in symbols
        if symbol.name.isidentifier()
        and symbol["st_shndx"] != "SHN_UNDEF"
        and symbol["st_value"] not in placeholders
        # Linkers make hidden symbols local, and the compiler's helper functions are hidden.
        and (symbol["st_info"]["bind"], symbol["st_other"]["visibility"])
        != ("STB_LOCAL", "STV_DEFAULT")
    ]
