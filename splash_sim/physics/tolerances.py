"""The thresholds of the physics. A name ends in its unit, and its comment gives the reason."""

import math

GRAVITY_MM_S2 = 9810.0
MAX_TOWER_PIECES = 200  # bounds the linear programme, and the time of a verdict

# Contact
TOUCH_MM = 0.01  # pieces this near each other touch: finer than any saw, and coarser than a file's rounding
EXACT_MM = TOUCH_MM / 10  # a piece is perched this exactly, and a margin this wide is sure
KNIFE_EDGE_MM = 1e-6  # within this of an edge, a solver's own precision would decide
ROUNDING_MM = 1e-9  # what double precision leaves of a length, an area or a slope that should be zero
REACH_MM = TOUCH_MM + ROUNDING_MM  # so that a gap of exactly TOUCH_MM still touches
LEVEL_MM = TOUCH_MM / 2  # a face is level if it is this near a plane, so two level faces touch all over
SUPPORTING_NORMAL_Z = 0.1  # a contact steeper than this (84 degrees) is a wall, and no support
SAME_FACE_COSINE = 0.9  # parts that meet across faces further apart than this meet corner to corner

# Statics
BALANCED_SHARE = 1e-7  # of a weight, that may be left unbalanced, or aslant: HiGHS's feasibility tolerance
FRICTION_CONE_SIDES = 8  # the pyramid round a friction cone is then at most 8% too wide
MOST_PROBES = 40  # programmes spent on the polygon of shifts; its nearest edge is found first
AIM_MM = 0.05  # a region that bears a load is found this exactly: far finer than any hand

# Curves
FLAT_RADIUS_MM = 1e9  # stands for the radius of a straight line
SHORTEST_LINE_MM = 0.1  # a shorter line of contact is a point, and a smaller radius is a sharp edge
FACET_RAD = math.radians(32)  # the facets of one curve meet at less than this
CURVE_DOUBT = 0.2  # assumed: the share by which a radius read from facets may be wrong
FREE_SHARE = 2e-4  # a motion that slips its contacts by less than this share of itself is a roll
NEGLIGIBLE_SHARE = 1e-3  # of a length, a stiffness or the fastest motion of a fall

# Perches
STRIDE_SHARE = 0.12  # of its radius: how far a piece moves in one step down, and looks for contacts
MOST_DESCENT_STEPS = 80  # enough for UNPERCHED_RAD, a slide of one radius, and Newton's steps to close gaps
SPARE_GRIP = 0.05  # the share of its friction that a perch does not rely on
TIPPED_RAD = math.radians(3)  # at rest, a piece this far off its face has left it
UNPERCHED_RAD = math.radians(40)  # the most that a piece may turn to find a perch

# The skip rule
SKIP_SAFETY = 2.0  # assumed: the barrier is divided by this, as several contacts can open at once
LEAST_SURVIVING_SHARE = 0.02  # assumed: no landing is quite flat, or quite without a bounce
LEAST_TILTED_SHARE = 0.2  # assumed: a tilted piece lands twice, and keeps more of its energy than a level one
DROPPED_TURN_RAD = math.radians(12)  # a loose piece that turns further gathers speed, and needs an engine

# Lengths, times and speeds from here on are for pieces of the boxed set's size. For pieces `scale` times as
# large, lengths are multiplied by `scale`, and times and speeds by its root.
TYPICAL_SIZE_MM = 10.0  # the cube root of a boxed piece's volume

# The run
BATCH_S = 0.005  # time advances in whole batches, so that looking more often changes nothing
BATCHES_A_TICK = 2  # the run is looked at once a tick, of 10 ms: a piece falls only 0.5 mm in the first
LONGEST_RUN_TICKS = 2000  # a run still moving by then gives no verdict
BOUNCE_FLOOR_MM_S = 10.0  # a slower impact does not bounce, or resting would chatter: a drop of 5 microns
BOUNCY_HZ = 8000  # with restitution, the least rate at which a drop of 0.1 mm rebounds to within 0.05
OVERLAP_RECOVERY_S = 0.03  # overlaps part over this time, which gives back under 3% of an impact at 1 kHz
ENERGY_SLACK_MM = 0.02  # energy that would lift a lone piece by less is the solver's own error
RERUN_REFINEMENTS = (4, 16)  # a run that gains more is made again, with its steps divided by each in turn
CREEP_MM = 0.1  # a smaller slip, gap or margin is within an engine's error
CREEP_RAD = math.radians(1)  # likewise a smaller turn or lean
SAG_MM = 1.0  # a coarse step may leave a piece this far from its perch

# Rest
REST_MM_S = 20.0  # friction stops a slower piece within CREEP_MM, and an engine's jitter stays below it
REST_TICKS = 60  # no topple stays slower than that for so long
PROOF_TICKS = 3  # statics is asked this often whether the rest of that wait is needed

# Short cuts
DELICATE_PIECES = 3  # at the top of a tower, whose least motion counts; one more where the landing decides
ALARM_SHARE = 0.5  # of its margin, that a pinned load may use up in rocking before it is freed
HARMLESS_MM_S = 60.0  # a fallen piece on the table that is slower than this cannot fell a tower

# PyBullet, and MuJoCo's last
SPINNING_MM_S = 100.0  # a piece this fast can slide a millimetre, so the shape of the friction limit counts
SPINNING_SHARE = 0.1  # of its speed, that must come from spin: in a straight slide a square limit is exact
START_ITERATIONS_FACTOR = 50  # a flat landing of 10 times the mass below takes 1,000 iterations
SEED_RAD = 2e-3  # a tilt that brings out a contact's corner, and leaves the others within reach
CENTRAL_SHARE = 0.6  # a load this far in from the edge is inside any four corners that MuJoCo keeps
