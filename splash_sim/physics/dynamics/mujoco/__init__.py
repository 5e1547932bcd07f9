"""MuJoCo, behind the protocol of an engine."""
