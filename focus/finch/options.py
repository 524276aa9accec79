"""The harness's options. Those of the manual have the manual's names and defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from focus.errors import FocusError
from focus.options import Options
from focus.priority.expression import NESTING_LIMIT, Signature
from focus.priority.population import Settings

COMMAND_SECONDS = 3600

_MANUAL = Settings()
_MANY = 1_000_000
_RANGES = {
    "dsssize": (1, _MANY),
    "elitist": (0, _MANY),
    "gens": (1, _MANY),
    "gensize": (1, 10_000),
    "height": (1, NESTING_LIMIT),
    "mutate": (0, 100),
    "mortality": (0, 100),
    "popsize": (1, 100_000),
    "quantize": (0, 17),
    "seed": (0, 2**64 - 1),
    "sunset": (0, _MANY),
    "tournament": (1, 1000),
}
_SHARED = ("jobs", "timeout", "store", "scheduler", "cluster", "interface", "directive")


@dataclass(frozen=True, kw_only=True)
class Evolution:
    """The options that a state file keeps, so that a restart needn't repeat them."""

    classifier: bool = False
    dsssize: int = _MANUAL.subset
    elitist: int = _MANUAL.elite
    gens: int = 100
    gensize: int = _MANUAL.size_cap
    height: int = _MANUAL.height
    mutate: int = _MANUAL.mutation
    mortality: int = _MANUAL.mortality
    popsize: int = _MANUAL.size
    quantize: int = 0
    savepop: str = ""
    seed: int = 42
    sunset: int = _MANUAL.sunset
    tournament: int = _MANUAL.tournament
    keep_going: bool = False

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            require_within(name, getattr(self, name), least, most)

    @property
    def settings(self) -> Settings:
        return Settings(
            size=self.popsize,
            height=self.height,
            size_cap=self.gensize,
            tournament=self.tournament,
            mortality=self.mortality,
            mutation=self.mutate,
            elite=self.elitist,
            sunset=self.sunset,
            subset=self.dsssize,
        )


def require_within(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise FocusError(f"-{name} must be from {least} to {most}, not {value}.")


def split(given: Mapping[str, Any]) -> tuple[dict[str, Any], Options]:
    """The keywords that are for `Evolution`, and the options that other commands have too."""
    own = {each.name: given[each.name] for each in fields(Evolution) if each.name in given}
    if unknown := given.keys() - {*own, *_SHARED, "usepbs"}:
        raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}")
    shared = {name: given[name] for name in _SHARED if name in given}
    shared.setdefault("timeout", COMMAND_SECONDS)
    if given.get("usepbs"):
        if shared.get("cluster") not in (None, "pbs"):
            raise FocusError("-usepbs means --cluster pbs. Give only one of them.")
        shared["cluster"] = "pbs"
    return own, Options(**shared)


def split_names(names: str | Sequence[str], signature: Signature) -> tuple[list[str], list[str]]:
    """The names of the real arguments and of the Boolean ones, from a list in the call's order."""
    listed = names.replace(",", " ").split() if isinstance(names, str) else [*names]
    if listed and len(listed) != signature.reals + signature.booleans:
        raise FocusError(
            f"--names has {len(listed)} names, but the compiler passes {signature.reals} real and "
            f"{signature.booleans} Boolean arguments. Name them all, in the order of the call."
        )
    return listed[: signature.reals], listed[signature.reals :]
