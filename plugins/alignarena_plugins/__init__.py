"""The built-in methods.

Listing them must load neither torch nor numba, so a stage imports its numerics in its method.
"""

import alignarena as aa
from alignarena_plugins.assign import Assign
from alignarena_plugins.attributes import Attributes
from alignarena_plugins.convex_relaxation import ConvexRelaxation
from alignarena_plugins.degree_profile import DegreeProfile
from alignarena_plugins.dgmc import DGMC, GNN, JointDGMC
from alignarena_plugins.external import Program
from alignarena_plugins.faq import FAQ, FAQRefiner
from alignarena_plugins.final import Final, IsoRank
from alignarena_plugins.floors import Degree, Random
from alignarena_plugins.fugal import Fugal
from alignarena_plugins.graduated_assignment import GraduatedAssignment
from alignarena_plugins.grampa import Grampa
from alignarena_plugins.gromov_wasserstein import GromovWasserstein
from alignarena_plugins.matchers import Greedy, Hungarian, Nearest, Sinkhorn
from alignarena_plugins.netalign import NetAlign
from alignarena_plugins.netmf import NetMF
from alignarena_plugins.parrot import Parrot
from alignarena_plugins.presets import PRESETS
from alignarena_plugins.procrustes import Procrustes
from alignarena_plugins.refina import RefiNA
from alignarena_plugins.rwr import RandomWalkWithRestart
from alignarena_plugins.skip_gram import DeepWalk, Node2Vec, Struc2Vec
from alignarena_plugins.sparse_consensus import SparseConsensus
from alignarena_plugins.spectral import Spectral
from alignarena_plugins.wasserstein_procrustes import WassersteinProcrustes
from alignarena_plugins.xnetmf import XNetMF


@aa.hookimpl
def alignarena_embedders() -> list[type[aa.Embedder]]:
    return [
        *(NetMF, Spectral, DeepWalk, Node2Vec),
        *(Attributes, DegreeProfile, GNN, RandomWalkWithRestart, Struc2Vec, XNetMF),
    ]


@aa.hookimpl
def alignarena_aligners() -> list[type[aa.SpaceAligner]]:
    return [Procrustes, WassersteinProcrustes]


@aa.hookimpl
def alignarena_matchers() -> list[type[aa.Matcher | aa.GraphMatcher]]:
    return [
        *(Greedy, Hungarian, Nearest, Sinkhorn),
        *(ConvexRelaxation, FAQ, Final, Fugal, Grampa, GromovWasserstein, IsoRank, JointDGMC),
        *(NetAlign, Parrot, Degree, Random, Program),
    ]


@aa.hookimpl
def alignarena_refiners() -> list[type[aa.Refiner]]:
    return [Assign, DGMC, FAQRefiner, GraduatedAssignment, RefiNA, SparseConsensus]


@aa.hookimpl
def alignarena_presets() -> list[aa.Preset]:
    return PRESETS
