"""The result of a call that has groups or not, as `by` and `each_class` say.

The caller knows which it is, but a type checker would refuse every attribute of a union that one side lacks.
So to a checker, each of these has the attributes of both sides.
"""

from typing import TYPE_CHECKING

from betastar.model.groups import Groups
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.study import Study
from betastar.model.results.verdict import Verdict

if TYPE_CHECKING:

    class VerdictOrStudy(Verdict, Study): ...

    class LeaderboardOrGroups(Leaderboard, Groups): ...

else:
    VerdictOrStudy = Verdict | Study
    LeaderboardOrGroups = Leaderboard | Groups
