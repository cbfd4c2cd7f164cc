import numpy as np
import pytest

from mobobench.analysis.latency import gains


def test_a_front_that_is_twice_as_fast_saves_half_the_latency():
    latencies = 2.0 ** np.arange(8)
    theirs = np.array([np.nan, 0.5, 0.6, 0.7, 0.8, 0.8, 0.8, 0.8])
    ours = np.append(theirs[1:], 0.8)
    assert gains(latencies, ours, theirs) == pytest.approx((0.3 / 7, 0.5))
    assert np.isnan(gains(latencies, theirs + 0.4, theirs)[1])
