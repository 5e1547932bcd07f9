"""The names that poses had in earlier versions, which stored files may still hold."""

from collections.abc import Sequence, Sized
from typing import Protocol

from splash_sim.core.errors import plain_name

# By the form of a shape, each older name and the present one.
_RENAMED = {
    "cylinder": {"upright": "flat", "lying": "on_edge"},
    "prism": {"upright": "flat", "on_side": "on_edge"},
    "hemisphere": {"sloped": "flat", "rolling": "on_dome"},
    "cone": {"rolling": "lying"},
    "mesh": {"rolling": "on_flank"},
}
_BY_PROPORTIONS = ("upright", "on_edge", "lying", "flat")
_LEAST_RIM_PATCHES = 3


class _Pose(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def feet(self) -> Sized: ...
    @property
    def tops(self) -> Sized: ...


def present_pose_name(stored: str, form: str, poses: Sequence[_Pose]) -> str:
    """Today's name for the one of `poses` that a file calls `stored`. Any other name is left as it is."""
    name, names = plain_name(stored), [pose.name for pose in poses]
    if name in names:
        return stored
    candidates = [_RENAMED.get(form, {}).get(name)]
    if form == "cone":
        candidates += _of_cone(name, names)
    elif form == "mesh":
        candidates += _of_mesh(name, poses)
    return next((one for one in candidates if one is not None and one in names), stored)


def _of_cone(name: str, names: list[str]) -> list[str]:
    """Its ends were named by their proportions, and so numbered from the steadier."""
    ends = [one for one in names if one != "lying"]
    return {"sloped": ends[:1], "flat_2": ends[1:], "upright_2": ends[1:]}.get(name, [])


def _of_mesh(name: str, poses: Sequence[_Pose]) -> list[str]:
    sloped = [pose.name for pose in poses if pose.name.startswith(("sloped", "right_way_up"))]
    for number, present in enumerate(sloped, 1):
        if name == ("sloped" if number == 1 else f"sloped_{number}"):
            return [present]
    # A foot or a top of several patches, such as a cross, was taken for a rim.
    level = [pose for pose in poses if pose.name in _BY_PROPORTIONS]
    if name.startswith("on_rim"):
        return [pose.name for pose in level if _is_like_a_rim(pose.feet, pose.tops)]
    if name.startswith("rim_up"):
        return [pose.name for pose in level if _is_like_a_rim(pose.tops, pose.feet)]
    return []


def _is_like_a_rim(patches: Sized, opposite: Sized) -> bool:
    return len(patches) >= _LEAST_RIM_PATCHES and len(patches) > len(opposite)
