"""Pairs a built-in target with a built-in toolchain, where the user names only some of them."""

from collections.abc import Mapping

from focus.frontend.platform import AU1500, C6713, HOST
from focus.targets import TARGETS, open_target
from focus.targets.base import Target
from focus.toolchains import OFFERED, open_toolchain
from focus.toolchains.base import Toolchain

DEFAULT_TARGET = "au1500"
SIMULATORS = frozenset(TARGETS) - {HOST.name}
PLATFORMS = {platform.name: platform for platform in (AU1500, C6713, HOST)}


def open_built_in(
    target: str | None, toolchain: str | None, compiler: str | None, parameters: Mapping[str, int]
) -> tuple[Target, Toolchain]:
    opened = open_target(target or default_target(toolchain, compiler), parameters)
    return opened, open_toolchain(toolchain, opened.platform, compiler)


def default_target(toolchain: str | None, compiler: str | None) -> str:
    """A compiler of the user's own is taken to be native. Its toolchain refuses one that isn't."""
    simulated = compiler is None and toolchain in (None, *OFFERED[DEFAULT_TARGET])
    return DEFAULT_TARGET if simulated else HOST.name
