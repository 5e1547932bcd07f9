"""PyBullet, behind the protocol of an engine."""
