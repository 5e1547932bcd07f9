"""The exact form of a shape's curved surfaces."""

from typing import Literal, NamedTuple

from splash_sim.geometry.arrays import Floats


class Curve(NamedTuple):
    """A surface turned about an axis, in the shape's own frame and in mm.

    The solid that it encloses over its span lies within the shape. Only some of the way round need be on
    the outside, as at the edge of a rounded box.
    """

    kind: Literal["sphere", "cylinder", "cone"]
    point: Floats  # a sphere's centre, or a point on the axis
    axis: Floats  # a unit vector
    radius: float  # at `point`
    slope: float  # what the radius gains for each mm along the axis; 0 but for a cone
    span: tuple[float, float]  # from where to where it reaches along the axis, measured from `point`
