"""How a body lies, in the terms of the table of fits."""

from splash_sim.physics.model.body import Body


def pose_index(body: Body) -> int:
    """The resting pose nearest to how `body` lies."""
    poses = body.piece.shape.poses
    if len(poses) == 1:
        return 0
    x, y, z = body.rotation[2].tolist()
    ups = [pose.rotation[2].tolist() for pose in poses]
    return max(range(len(poses)), key=lambda index: ups[index][0] * x + ups[index][1] * y + ups[index][2] * z)
