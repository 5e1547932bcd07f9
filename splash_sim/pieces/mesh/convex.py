"""The name under which the physics imports `mapped`."""

from splash_sim.geometry.convex import mapped as mapped
