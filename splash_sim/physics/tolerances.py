"""Every threshold of the physics. A name ends in its unit, and its comment gives the reason."""

import math

GRAVITY_MM_S2 = 9810.0
MAX_TOWER_PIECES = 200  # bounds the linear programme, and the time of a verdict

# Contact
TOUCH_MM = 0.01  # pieces this near each other touch: finer than any saw, and coarser than a file's rounding
ROUNDING_MM = 1e-9  # what double precision leaves of a length that should be zero
REACH_MM = TOUCH_MM + ROUNDING_MM  # so that a gap of exactly TOUCH_MM still touches
LEVEL_MM = TOUCH_MM / 2  # a face is level if it is this near a plane, so two level faces touch all over
LEAST_AREA_MM2 = 1e-9  # a smaller overlap of two faces is rounding, and bears nothing
SUPPORTING_NORMAL_Z = 0.1  # a contact steeper than this (84 degrees) is a wall, and no support
SAME_FACE_COSINE = 0.9  # parts that meet across faces further apart than this meet corner to corner
LEVEL_SLOPE = 1e-7  # a contact that slopes less is level, but for rounding

# Statics
KNIFE_EDGE_MM = 1e-6  # within this of the edge, the solver's own precision would decide
LEAST_MARGIN_MM = 1e-9  # the same for a column, whose margin is in closed form
SURE_MARGIN_MM = 1e-3  # a margin that one programme can prove, well above that precision
BALANCED_SHARE = 1e-7  # the unbalanced share of a weight that counts as none: HiGHS's feasibility tolerance
FRICTION_CONE_SIDES = 8  # the pyramid round a friction cone is then at most 8% too wide
FARTHEST_SHIFT_MM = 1e4  # keeps the programme of shifts bounded
MOST_PROBES = 40  # programmes spent on the polygon of shifts; its nearest edge is found first
AIM_MM = 0.05  # a region to aim at is found this exactly: far finer than any hand
WEDGED_GRIPS = (1.0, 0.7, 0.4, 0.1)  # an engine may hold a wedged tower, so friction is scaled down in turn

# Curves
FLAT_RADIUS_MM = 1e9  # stands for the radius of a straight line
STRAIGHT_RADIUS_MM = 2e3  # a gentler curve leaves a plane by under TOUCH_MM across 10 mm, so it is flat
SHORTEST_LINE_MM = 0.1  # a shorter line of contact is a point, and a smaller radius is a sharp edge
SQUARE_SINE = 2e-3  # directions this near to square or parallel are so: TOUCH_MM over 5 mm
FACET_RAD = math.radians(32)  # the facets of one curve meet at less than this
FACET_SAG = 0.1  # of its radius: no facet lies this far inside the curve that it stands for
SAME_CURVE_COSINE = 0.999  # contacts side by side with normals this alike are on one curve
CURVE_DOUBT = 0.2  # assumed: the share by which a radius read from facets may be wrong
FREE_SHARE = 2e-4  # a motion that slips its contacts by less than this share of itself is a roll
NEUTRAL_SHARE = 1e-3  # a centre of mass this near its centre of rolling, by the piece's length, is at it
RESTING_ROLL_RAD = math.radians(1)  # a piece this near the bottom of its roll is at rest
MOST_LOWERINGS = 60  # Newton's steps in lowering a round piece; only a graze takes more than a few

# Seats
SEATED_MM = 1e-3  # a piece is seated this exactly: well within LEVEL_MM, so that a level seat is a column
SEATING_RAD = math.radians(12)  # a piece that turns further to its seat gathers speed, and needs an engine
NESTLING_RAD = math.radians(2.5)  # the most that a piece is turned from where an engine left it
NESTLING_STEP_MM = 0.25  # in steps of at most this, which is also how far it looks for contacts
MOST_NESTLING_STEPS = 12  # enough for NESTLING_RAD, and then for Newton's steps to close the gaps
NESTLING_PULL_MM = 25.0  # the step of a piece in the air: so long that only a balance gives a short one
NESTLING_GRIPS = (0.95, 1.5)  # times its friction: for a seat with some to spare, or else for any contact
PIVOT_RAD = math.radians(4)  # a turn is tried in steps of this, too small to pass through a corner
MOST_PIVOTS = 20  # the steps of SEATING_RAD, and several changes of hinge
SCAN_STEPS = 200  # across a top piece and the piece on it, in looking for seats: about 0.25 mm each
SCAN_RAD = math.radians(3)  # and the step of turning there
SCAN_OVERSHOOT = 0.25  # assumed: the share of its drop to a seat that could lift a piece out again
SOLID_SOLE_SHARE = 0.5  # of their hull, that a piece's feet must cover to be laid across a hollow
MOST_PIVOT_TRIALS = 8  # Newton's steps to the next touch

# The skip rule
SKIP_SAFETY = 2.0  # assumed: the barrier is divided by this, as several contacts can open at once
LEAST_SURVIVING_SHARE = 0.02  # assumed: no landing is quite flat, or quite without a bounce
LEAST_TILTED_SHARE = 0.2  # assumed: a tilted piece lands twice, and keeps more of its energy than a level one

# Lengths, times and speeds from here on are for pieces of the boxed set's size. For pieces `scale` times as
# large, lengths are multiplied by `scale`, and times and speeds by its root.
TYPICAL_SIZE_MM = 10.0  # the cube root of a boxed piece's volume

# The run
BATCH_S = 0.005  # time advances in whole batches, so that looking more often changes nothing
BATCHES_A_TICK = 2  # the run is looked at once a tick, of 10 ms: a piece falls only 0.5 mm in the first
LONGEST_RUN_TICKS = 2000  # a run still moving by then gives no verdict
TABLE_REACH_MM = 1500.0  # beyond the pieces: a run stops following a piece long before it gets there
MAX_MOTION_S = 60.0  # bounds the time of a call, at any scale
MAX_MOTION_POSES = 1_000_000  # frames times pieces: bounds its memory

# Contact in the engines
BOUNCE_FLOOR_MM_S = 10.0  # a slower impact does not bounce, or resting would chatter: a drop of 5 microns
BOUNCY_HZ = 8000  # with restitution, the least rate at which a drop of 0.1 mm rebounds to within 0.05
OVERLAP_RECOVERY_S = 0.03  # overlaps part over this time, which gives back under 3% of an impact at 1 kHz
SPINNING_MM_S = 100.0  # a piece this fast can slide a millimetre, so the shape of the friction limit counts
STEADY_MM_S = 25.0  # and one this slow is stopped by friction within CREEP_MM
SPINNING_SHARE = 0.1  # of either speed, that must come from spin: in a straight slide a square limit is exact
TUMBLING_GAIN_MM = 1e-3  # the most energy that a tumble may gain in a batch: far under ENERGY_SLACK_MM
START_ITERATIONS_FACTOR = 50  # a flat landing of 10 times the mass below takes PyBullet 1,000 iterations
SEED_RAD = 2e-3  # a tilt that brings out a contact's corner, and leaves the others within PyBullet's reach
SEED_DEPTH_MM = 1e-3  # and how far that corner is pressed in, since boxes that only touch give no point
CENTRAL_SHARE = 0.6  # a load this far in from the edge is inside any four corners that MuJoCo keeps

# Energy
ENERGY_SLACK_MM = 0.02  # energy that would lift all that moves by less is the solver's own error
RERUN_REFINEMENTS = (4, 16)  # a run that gains more is made again, with its steps divided by each in turn

# Coming to rest
CALM_MM_S = 5.0  # slower than this, a piece may be at rest; the engine's jitter stays below it
EARLY_LULL_TICKS = 2  # enough to show that a piece has stopped, if statics proves its seat with room to spare
CALM_TICKS = 6  # longer than a piece lingers at the top of a swing
STILL_MM = 0.3  # rest is moving less than this in STILL_TICKS; resting bodies creep
STILL_RAD = 5e-4  # and tilting less than this, since a slow topple begins with a tilt alone
STILL_TICKS = 30  # several times the e-folding time of a toppling column
CREEPING_TICKS = 48  # no topple stays calm this long, so what still moves is creeping
PATIENT_TICKS = 18  # pieces that stay calm this long are where the engine's sag leaves them: statics decides
SLACKEN_TICKS = 100  # after this, those limits widen with time, so that jitter cannot keep a run going
QUENCH_TICKS = 200  # what still rocks by then has had many chances to fall, and has less energy at each
QUENCH_SWINGS = 2  # by then it has turned back on both sides, and can only reach less far
EARLIEST_QUENCH_TICKS = 20  # after the flight: the chatter of a landing has died down
TURNING_SHARE = 0.15  # of a swing's energy, that may be left at its turn if nothing else is moving
RECOVERING_TICKS = 3  # a column must be seen to be falling back this long, so that one jolt is not trusted
RECOVERING_KEPT_SHARE = 0.3  # of its margin, that a load must keep at the end of its swing
RECOVERING_CARRY = 1.3  # a load swings as far as its speed carries it in this many times sqrt(height / g)
RECOVERING_SWING_MM = 0.5  # a swing this small is safe to predict, however small the margin
TOPPLING_MM = 0.5  # a load that its speed will carry this far past its edge is going over
NEAR_MM = 0.1  # pieces that the engine leaves this near each other rest on each other
SAG_MM = 1.0  # a coarse step may leave a piece sunk this far into its support, and it is lifted out
CREEP_MM = 0.1  # a smaller slip is the engine's error, and is undone
CREEP_RAD = math.radians(1)  # likewise a smaller turn
LEVEL_RAD = math.radians(1)  # a smaller lean is the engine's sag, and the piece is laid level

# Short cuts
DELICATE_IN_DOUBT = 4  # pieces at the top of a tower whose least motion counts, where the landing decides
DELICATE_IN_FALL = 3  # and where only what falls is in question
DELICATE_MM = 0.1  # how far one of those may seem to rock or slide, and stay pinned: the engine's own creep
LIGHT_SHARE = 0.5  # of the mass that lands flat: one of those that is lighter is never pinned
HIDDEN_TICKS = 2  # a tick's mean force can hide the blow that began it, so that many more are run again
SHORT_TOWER_PIECES = 2  # topples finely if its base is free: a coarse step fells a slender base too often
SHAKY_MM = 0.15  # a contact with less margin is never pinned
ALARM_SHARE = 0.5  # of its margin, that a pinned load may use up in rocking before it is freed
TABLE_BLOW_MM_S = 100.0  # a piece that comes down this fast near the table hit the table, and not the tower
LEAST_PINNED_STRUCTURE = 12  # with fewer pieces, the programmes that pinning needs cost more than it saves
LEAST_STAND_IN_PARTS = 3  # a piece of fewer convex parts is cheap enough as it is
BEVEL_SHARE = 0.15  # of its height: two stand-ins then tip about 20 degrees before their hulls meet
STAND_IN_CORNERS = 12  # round each half of one: they matter only to the pieces that fall past it
LEAST_PIVOTING_PIECES = 3  # fewer go over quickly, and at a long step
PIVOTING_SHARE = 0.8  # of their kinetic energy, that must be that of one block turning about its edge
PIVOTING_RAD = math.radians(15)  # by then a loose stack has begun to come apart
PIVOTING_STEPS = 4  # in a batch, which keeps the energy far within ENERGY_SLACK_MM
MECHANISM_SHARE = 1e-3  # a piece that moves less than this, against the fastest, is no part of a fall
RETIRING_MM_S = 60.0  # a fallen piece on the table that is slower than this cannot fell a tower
FLYING_SHARE = 0.01  # a piece whose speed changes as gravity says, to within this share, touches nothing
GRAZING_SHARE = 0.02  # a flight that passes this near, by the piece's radius, is left to the engine
MOST_FLIGHT_STEPS = 400  # and so is one that takes more steps to follow
PUSH_MM_S = 8.0  # starts a proved topple: above CALM_MM_S, and far below the speed of the fall
PUSH_DOUBLINGS = 5  # each push that fails is followed by one twice as hard, up to this many times
MOST_PUSHES = 3  # off a column, where the mechanism that the programme finds may be blocked
LANDING_TICKS = 1  # after the flight, for which the step stays fine: how a piece lands decides a close call
LINGERING_TICKS = 40  # a fall is over by then, and what is left is a close call again
SLOW_TO_SETTLE_TICKS = 150  # after this, the jitter of a coarse step may be what keeps things moving

# Films
CODA_FRAMES = 240  # how long fallen pieces are followed after the verdict
CODA_REST_MM_S = 3.0  # slower than this, a picture shows no motion
CODA_REST_FRAMES = 4  # for this many frames

# What has fallen. The judge applies these; the physics only measures.
TIPPED_RAD = math.radians(3)  # at rest, a piece this far off its face has left it
UNSEATED_RAD = math.radians(40)  # the most that a piece which started on an edge or a point may turn
OVERTURNED_RAD = math.radians(80)  # a piece that leans this far cannot come back
SUNK_MM = 1.0  # a centre this far down, and below the piece's own underside, has left its support
BEARING_NORMAL_Z = 0.3  # after a move, a piece is still on its support if the contact faces up this much
HOVER_MM = 1.0  # a piece of a tower file may hang this far above its support, and settle; never less
