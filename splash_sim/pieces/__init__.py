"""Shapes, meshes, mass properties, resting poses and piece sets."""
