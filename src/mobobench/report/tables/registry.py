"""Every table, in the order in which the report shows them."""

from mobobench.report.tables import catch_up, incidents, live_models, search, standings, tests

OVERALL = [standings.leaderboard, tests.across, incidents.incidents]
PER_PROBLEM = [
    standings.scores,
    search.search,
    live_models.accuracy_and_latency,
    live_models.compression_gains,
    catch_up.catch_up,
    tests.within,
]
