"""Numbers that all of the physics shares."""

GRAVITY_MM_S2 = 9810.0
TOUCH_MM = 0.01  # pieces this near each other touch
MAX_TOWER_PIECES = 200
TABLE = -1  # stands for the table where a piece's index is wanted

REACH_MM = TOUCH_MM + 1e-9
LEVEL_MM = TOUCH_MM / 2
LEAST_AREA_MM2 = 1e-9
LEAST_MARGIN_MM = 1e-9
LEAST_SURVIVING_SHARE = 0.02
SKIP_SAFETY = 2.0
