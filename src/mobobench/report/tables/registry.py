"""Every table, in the order in which the report shows them."""

from mobobench.report.tables import catch_up, incidents, search, standings, tests

OVERALL = [standings.leaderboard, tests.across, incidents.incidents]
PER_PROBLEM = [standings.scores, search.search, catch_up.catch_up, tests.within]
