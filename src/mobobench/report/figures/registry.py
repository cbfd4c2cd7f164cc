"""Every figure, in the order in which the report shows them."""

from mobobench.report.figures import paths, picks, progress

PER_PROBLEM = [progress.regret, paths.paths, picks.picks]
