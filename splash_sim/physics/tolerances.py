"""Numbers that all of the physics shares."""

GRAVITY_MM_S2 = 9810.0
TOUCH_MM = 0.01  # pieces this near each other touch
MAX_TOWER_PIECES = 200
TABLE = -1  # stands for the table where a piece's index is wanted
