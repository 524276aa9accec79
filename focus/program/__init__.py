"""Reads a user's program, and discovers the programs of a corpus."""

# `focus cc` starts once for each file, and needs none of these.
lazy from focus.program.corpus import Corpus, discover
lazy from focus.program.loading import load
lazy from focus.program.records import Check, Input, Program, Source
lazy from focus.program.settings import Settings

__all__ = ["Check", "Corpus", "Input", "Program", "Settings", "Source", "discover", "load"]
