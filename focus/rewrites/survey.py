"""A program, parsed and analysed once, to which any number of recipes are then applied."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from focus.errors import FocusError
from focus.frontend.platform import HOST, Platform
from focus.frontend.source_file import SourceFile
from focus.frontend.tree import Function
from focus.program.records import Program, Source
from focus.rewrites.arithmetic import respelled
from focus.rewrites.catalogue import Request, Stage
from focus.rewrites.context import Processor
from focus.rewrites.file import File, Found
from focus.rewrites.flow import Flow
from focus.rewrites.nests import Nests
from focus.rewrites.origins import Origins
from focus.rewrites.padding import paddings
from focus.rewrites.ranges import Ranges
from focus.rewrites.ranking import rank_loops
from focus.rewrites.text import Page

WITHOUT_FUSING = ("au1500", "c6713")
"""The platforms that have no fused multiply-add."""
_WRAPPING = ("-fwrapv", "-fno-strict-overflow", "-ftrapv")
_STANDARD_LIBRARIES = ("-lm", "-lc", "-static")


class Survey:
    def __init__(self, program: Program, platform: Platform) -> None:
        self.unreadable: list[FocusError] = []
        """Why some tuned sources could not be parsed. They are left as they are."""
        parsed = dict(self._parse(program, platform))
        mentions = _mentions(program, [*parsed.values()])
        functions = {
            place: [file.function(name) for name in file.function_names]
            for place, file in parsed.items()
        }
        own = {
            place: [function for function in functions[place] if function.file == source.path]
            for place, source in enumerate(program.sources)
            if source.tuned and place in parsed
        }
        ranking = rank_loops([*chain(*functions.values())], [*chain(*own.values())], program.hot)
        self._hot = ranking.hot
        self._files: dict[int, File] = {}
        self._flows: dict[int, Callable[[], Flow]] = {}
        for place in own:
            source, file = program.sources[place], parsed[place]
            content = source.path.read_bytes() if source.text is None else source.text
            variables = file.variables()
            self._flows[place] = partial(Flow, content, functions[place], variables, mentions)
            self._files[place] = File(
                Page(content, source.flags),
                own[place],
                Origins(functions[place], mentions),
                ranking,
                paddings(content, functions[place], variables, mentions),
                Processor(platform.name not in WITHOUT_FUSING, platform.name == HOST.name),
                obstacle=_obstacle(source, file),
            )
        self._owners: dict[str | int, tuple[int, Function]] = {
            label: (place, function)
            for place in own
            for function in own[place]
            for node in function.body.walk()
            for label in ranking.labels.get(node, ())
        }
        """The function that holds the loop of each name and of each rank."""
        self._found: dict[Function, list[Found]] = {}
        self._chosen: dict[str | int, list[tuple[int, Nests]]] = {}

    def _parse(self, program: Program, platform: Platform) -> Iterator[tuple[int, SourceFile]]:
        for place, source in enumerate(program.sources):
            try:
                yield place, SourceFile(source.path, source.flags, platform, source.text)
            except FocusError as error:
                self.unreadable += [error] * source.tuned

    def loops(self) -> Iterator[tuple[int, File, Found]]:
        """Every loop, with the place of its source in the program."""
        for place, file in self._files.items():
            for function in file.functions:
                yield from ((place, file, found) for found in self._find(place, function))

    def rewritten(self, program: Program, requests: Sequence[Request]) -> Program:
        chosen: dict[int, dict[Nests, list[Request]]] = defaultdict(lambda: defaultdict(list))
        sources = list(program.sources)
        # In the later stages, the step for one loop goes ahead of those for all, and so prevails.
        for request in sorted(requests, key=_turn):
            labels = (
                [request.loop or request.rank]
                if request.loop or request.rank
                else sorted(self._hot)
            )
            for place, nests in dict.fromkeys(
                each for label in labels for each in self._nests(label)
            ):
                chosen[place][nests].append(request)
        for place, each in chosen.items():
            if text := self._files[place].rewritten(each):
                sources[place] = replace(sources[place], text=text)
        return replace(program, sources=tuple(sources))

    def respelled(self, program: Program, rules: Collection[str]) -> Program:
        """With the arithmetic of its hot functions rewritten."""
        sources = list(program.sources)
        for place, file in self._files.items():
            hot = [f for f in file.functions if not program.hot or f.name in program.hot]
            if hot and not file.obstacle:
                ranges = Ranges(self._flows[place]())
                if text := respelled(file.page, hot, ranges, rules):
                    sources[place] = replace(sources[place], text=text)
        return replace(program, sources=tuple(sources))

    def _nests(self, label: str | int) -> list[tuple[int, Nests]]:
        if label not in self._owners:
            return []
        if label not in self._chosen:
            place, function = self._owners[label]
            self._chosen[label] = [
                (place, found.nests)
                for found in self._find(place, function)
                if found.nests and label in (found.name, found.rank)
            ]
        return self._chosen[label]

    def _find(self, place: int, function: Function) -> list[Found]:
        if function not in self._found:
            self._found[function] = self._files[place].find(function)
        return self._found[function]


def _mentions(program: Program, files: Sequence[SourceFile]) -> Counter[str]:
    """How often each name is used, counting once more what code that is out of view may use."""
    mentions = Counter(["main"])
    for file in files:
        mentions.update(file.references())
    defined = {name for file in files for name in file.function_names}
    called = {name for file in files for name in file.prototype_names() if mentions[name]}
    is_whole = (
        len(files) == len(program.sources)
        and called | {"main"} <= defined
        and all(flag in _STANDARD_LIBRARIES for flag in program.link_flags)
        and not any(file.has_errors for file in files)
    )
    for file in () if is_whole else files:
        mentions.update(file.external_names())
    return mentions


def _turn(request: Request) -> tuple[int, bool]:
    stage = request.rewrite.stage
    return stage, stage is not Stage.NEST and not (request.loop or request.rank)


def _obstacle(source: Source, file: SourceFile) -> str:
    for flag in source.flags:
        if flag in _WRAPPING:
            return f"{flag} gives signed overflow a meaning, which the analysis doesn't model"
    return "libclang can't read all of its file" if file.has_errors else ""
