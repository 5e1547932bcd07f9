import numpy as np

from splash_sim.odds.sampling import drawn


def proved_and_judged(stacking, samples, seed=0):
    """How many pieces stand in the builds of which the compiled loop is sure: by it, and by the judge."""
    errors = drawn(stacking, np.random.default_rng(seed), samples)
    stops, risks = stacking.by_statics(errors)
    sure = np.isin(risks, (0, 1)).all(axis=1)
    return stops[sure].tolist(), [stacking.by_judge(build) for build in errors[sure]]
