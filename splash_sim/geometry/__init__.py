"""Plain functions of arrays: polygons, surfaces, rotations and linear programmes."""
