"""Models: distributions over recipes."""

from collections.abc import Callable

from focus.models.auto import Auto
from focus.models.base import Evidence, Model
from focus.models.iid import Iid
from focus.models.markov import Markov
from focus.models.uniform import Uniform

BLIND = "none"

MODELS: dict[str, Callable[[Evidence], Model]] = {
    "auto": Auto,
    "iid": lambda evidence: Iid(evidence.space, evidence.examples),
    "markov": lambda evidence: Markov(evidence.space, evidence.examples),
    BLIND: lambda evidence: Uniform(evidence.space),
}
