"""How hard a question is tried. Every allowance of work stands here.

A unit is about as much work as normalising one node.
"""

from enum import Enum, auto
from typing import NamedTuple


class Reach(Enum):
    """How far it goes. The first two give no verdict: the answer may hold only vacuously."""

    POINT = auto()  # agreement at a point will do, or else algebra
    ALGEBRA = auto()
    PROOF = auto()  # calculus too, with a witness and the cross-check
    TEST = auto()  # if a point agreed: a search for a counterexample, and then SymPy
    EVERYTHING = auto()  # those, even if none did


class Allowance(NamedTuple):
    reach: Reach
    glance: int  # for the first points
    proof: int  # for each prover, once a point has agreed
    long_shot: int  # the same where none has, since such a statement is seldom true
    total: int | None = None


class Effort(Allowance, Enum):
    FULL = Reach.EVERYTHING, 20_000, 20_000, 2_000  # a step that its author claims
    BRIEF = Reach.TEST, 2_000, 6_000, 2_000  # a sign that may be no claim
    GUESS = Reach.TEST, 5_000, 12_000, 2_000, 12_000  # only of use if it is right
    PROOF = Reach.PROOF, 2_000, 3_000, 2_000, 3_000  # only of use if it is proved
    # For searches, most of whose guesses are false. An urgent one may avert a false alarm.
    SCREEN = Reach.ALGEBRA, 250, 2_000, 666
    URGENT_SCREEN = Reach.ALGEBRA, 250, 2_000, 2_000
    HUNCH = Reach.POINT, 1_000, 2_000, 666
    URGENT_HUNCH = Reach.POINT, 4_000, 2_000, 2_000


# For the lesser questions on the way.
AT_A_STRAY = 62  # the glance of a screen, at a statement with an unknown that is tied to nothing
SHORT_PROOF = 600  # before the trouble is taken to look at more points
REFUTING = 5_000  # symbolically, where a point has agreed
REFUTING_BLINDLY = 1_000
SIDE_QUESTION = 3_000  # whether a condition is met
CONTRADICTION = 4_000  # whether a premise is impossible
