"""The games that a study can play."""

from splash_sim.study.games.conditions import Conditions


def conditions_type(game: str) -> type[Conditions]:
    """Each is imported on demand, so that a Lighthouse study loads no physics."""
    if game == "lighthouse":
        from splash_sim.study.games.lighthouse import LighthouseConditions

        return LighthouseConditions
    from splash_sim.study.games.splash import SplashConditions

    return SplashConditions
