"""Work on triangle meshes: repair, convex parts and resting poses."""
