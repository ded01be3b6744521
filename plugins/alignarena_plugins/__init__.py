"""The built-in methods.

Listing them must load neither torch nor numba, so a stage imports its numerics in its method.
"""

import alignarena as aa
from alignarena_plugins.assign import Assign
from alignarena_plugins.attributes import Attributes
from alignarena_plugins.degree_profile import DegreeProfile
from alignarena_plugins.matchers import Greedy, Hungarian, Nearest, Sinkhorn
from alignarena_plugins.netmf import NetMF
from alignarena_plugins.presets import PRESETS
from alignarena_plugins.procrustes import Procrustes
from alignarena_plugins.refina import RefiNA
from alignarena_plugins.sparse_consensus import SparseConsensus
from alignarena_plugins.spectral import Spectral
from alignarena_plugins.wasserstein_procrustes import WassersteinProcrustes


@aa.hookimpl
def alignarena_embedders() -> list[type[aa.Embedder]]:
    return [Attributes, DegreeProfile, NetMF, Spectral]


@aa.hookimpl
def alignarena_aligners() -> list[type[aa.SpaceAligner]]:
    return [Procrustes, WassersteinProcrustes]


@aa.hookimpl
def alignarena_matchers() -> list[type[aa.Matcher]]:
    return [Greedy, Hungarian, Nearest, Sinkhorn]


@aa.hookimpl
def alignarena_refiners() -> list[type[aa.Refiner]]:
    return [Assign, RefiNA, SparseConsensus]


@aa.hookimpl
def alignarena_presets() -> list[aa.Preset]:
    return PRESETS
