"""Every limit and threshold of the pieces, with its unit and its reason."""

from splash_sim.geometry.polygons import MAX_CORNERS

# What a set may hold.
MAX_PIECES = 200  # pieces; bounds the tables that the strategies keep
MIN_LENGTH_MM = 0.1  # anything thinner is within the gap that counts as touching
MAX_LENGTH_MM = 1000.0  # no table game has longer pieces
MAX_SIDES = MAX_CORNERS  # sides of a prism, and facets of a cylinder: the most that a polygon holds
MAX_TOLERANCE_SHARE = 0.1  # of a piece's least length; a larger error of the saw could change its poses
MAX_KERF_MM = 3.0  # wider than any laser's, and as wide as a small router bit
PLAUSIBLE_MM = (3.0, 300.0)  # the longest side of a piece whose unit is not declared
LENGTH_DECIMALS = 12  # of a mm; a change of unit leaves noise beyond them

# Rolling and resting.
ON_END_COSINE = 0.999  # a round piece whose axis is within 2.6 degrees of upright stands on its end
ROUND_FROM_SIDES = 24  # sides; a mesh of a prism with this many is an exported cylinder
EXACT_LEVEL_MM = 1e-9  # a primitive's corners are off their plane by rounding alone
MAX_POSES = 12  # poses of a piece; every one costs the strategies time
AS_DRAWN_COSINE = 0.85  # a piece that leans by under 32 degrees is still the way up that it was drawn
MIN_TIPPING_DEG = 3.0  # nobody builds on a face that tips sooner, such as a chamfer
SMOOTH_DEG = 360 / ROUND_FROM_SIDES + 0.5  # faces that meet at less than this stand for a curve
NEARBY_FACET_DEG = 25  # a curve rests on a facet only if none within this angle lies lower
SAME_POSE_SHARE = 2e-3  # of each length; poses that agree so well differ by a symmetry
SAME_YAW_SHARE = 1e-3  # of a piece's length; shadows that agree so well fit equally
JOINED_FEET_MM = 0.05  # patches this near are one foot, as far as the name of a pose goes
THIN_FOOT_MM = 5e-4  # half the width given to a foot that is only an edge or a point
UNCOVERED_SUPPORT_SHARE = 1e-4  # of the support's area; a thin foot that adds less is left out
SAME_SIDE_RATIO = 1.001  # sides this alike are equal in the name of a pose
HOLLOW_BELOW_SHARE = 0.8  # of their hull's area; patches that cover less are a rim

# Curves.
BALL_MESH = (24, 4)  # sides round a ball's convex part, and rings from there to a pole: 122 corners
DOME_MESH = (32, 5)  # likewise for a half-ball, whose rim is a foot and so is finer
DRAWN_BALL_MESH = (48, 12)  # likewise for pictures and exports
CONE_SIDES = 48  # sides of a cone's convex part; its rims are then within 0.22% of their radius
EDGE_STEPS = 3  # facets across a rounded edge of a box's convex part: 80 corners
DRAWN_EDGE_STEPS = 8  # likewise for pictures and exports
BALL_FROM_SIDES = 9  # sides of a circle with as deep facets; the roundest polyhedral dice are coarser
ROUND_EDGE_FROM_SIDES = 10  # likewise for a box's edge: three facets across it, but not two
UNEVEN_FACETS_RATIO = 4  # a facet this many times deeper than most is a flat or a dent
COPLANAR_DEG = 0.1  # triangles that meet at less than this are one face
CREASE_DEG = 5  # and up to this, if all that are so joined lie in one plane
FACET_WIDTH_SHARE = 0.2  # of the piece's length; a wider face is a true flat
FACET_WIDTH_RATIO = 3  # and so is one that is this many times wider than its neighbours
FILLET_DEG = 31  # narrow faces stand for a curve up to this angle, as small radii are exported coarsely
FILLET_WIDTH_SHARE = 0.05  # of the piece's length; how narrow they must be
UNEVEN_MM = 0.03  # a face this near to flat, or to round, was meant to be: no saw cuts finer
UNEVEN_SHARE = 2e-3  # of the piece's length; bounds that for tiny pieces
UNEVEN_FACES = (
    (20, 0.002),
    (2, 0.04),
)  # degrees of the creases that bound a face, and its least share of area
UNEVEN_PARALLEL_DEG = 2  # faces this near to parallel may have been meant to be
UNEVEN_MARGIN = 1.5  # times the unevenness found; lengths within that count as equal

# Reading a mesh.
QUIET_LOAD_S = 2.0  # a load that takes longer says that it is still going
MAX_3MF_OBJECTS = 10_000  # objects and their copies; components can multiply without end
STEP_CHORD_MM = 0.01  # how far a facet may lie from a STEP file's true surface
STEP_FACET_RAD = 0.25  # and the angle that it may span, which gives a circle over 24 sides
STEP_TIME_LIMIT_S = 600  # longer is taken for a hang
MAX_FACES = 500_000  # triangles; more take minutes to repair
MAX_MESH_BYTES = 200_000_000  # room for that many faces as text
MAX_COORDINATE = 1e15  # in the file's unit; beyond it a double cannot hold a whole unit
MAX_SHELLS = 200  # shells; each pair is tested for touching
LEVEL_SHARE = 5e-5  # of a piece's length; no export is trusted to be finer
COARSE_SHARE = 1e-3  # of a piece's length; rounding beyond this is worth a warning
MAX_TIDY_TRIANGLES = 500  # the quick test for a convex mesh grows with their square
TIDY_DEPTH_SHARE = 1e-9  # of the reach cubed; a face with less volume behind it needs repair
TIDY_BULGE_RATIO = 1.00001  # a corner this little beyond a face is single precision's rounding
MAX_CRACK_EDGES = 5000  # more loose edges than this are an open surface, not cracks
FOLDED_COSINE = -0.95  # neighbouring triangles whose normals oppose so nearly may be folded over
WARPED_FACE_SHARE = 0.02  # of a shell's length; a fan of triangles this near to one plane is one face
FLAT_SHELL_SHARE = 1e-6  # of its area to the power 1.5; a shell with less volume is a sheet
SPECK_SHARE = 1e-3  # of the largest body's volume; a smaller body is an exporter's litter
TOUCHING_SHELLS_SHARE = 5e-4  # of the largest shell's length; nearer shells were meant to touch
CAVITY_OUTSIDE_SHARE = 1e-6  # of its volume; the rounding by which a cavity may stick out
CAVITY_BELOW_SHARE = 0.999  # of the body's volume; a larger inward shell is a copy of the body
MISWOUND_SHARE = 1e-3  # of its volume; a shell that overlaps itself by less is left as it is
INSIDE_OUT_SHARE = 0.01  # of its volume; less that is inside out is a crumpled crease, and is dropped
NUDGE_SHARE = 0.005  # of a mesh's tolerance; how far corners move so that no two faces coincide
MAX_SELF_CUTS = 20_000  # pairs of triangles that cross; more take minutes to divide

# Convex parts.
MAX_PARTS = 48  # parts of a mesh; every one slows the physics
FEW_PARTS = 32  # parts; tried first, and enough for most hollows
MAX_PART_VERTICES = 256  # vertices; contacts grow with their square
COACD_ABOVE_ERROR = 0.05  # of the volume; plane cuts that miss by more are worth CoACD's time
ENGRAVING_SHARE = 0.03  # of the hull's volume; a smaller hollow may be filled where plane cuts miss
ENGRAVING_WIDTH_SHARE = 0.15  # of the piece's length; but only if it is narrower than this
COACD_TRIANGLES = 3000  # triangles; CoACD only places the cuts, so a coarse copy serves
COACD_GROWTH = 1.01  # a ratio of lengths; takes in what that coarse copy left out
COACD_TIME_LIMIT_S = 600  # longer is taken for a hang
CACHED_FROM_TRIANGLES = 100  # triangles; a smaller mesh is split too quickly to be worth a file
FLAT_SHARE = 0.01  # of the surface; a flat face this large is never left under a part
KEPT_FACE_SHARE = 0.03  # of a part's surface; a face this large keeps its corners when the part is thinned
WHOLE_FACE_SHARE = 0.04  # of the surface; a floor this large is laid bare at once, so it stays in one part
BURIED_FROM_SHARE = 1e-4  # of the surface; less flat area under a hull is rounding
SHAVING_RATIO = 4  # tolerances; a chunk with less volume than this times its area has no face worth baring
GOOD_ERROR = 0.01  # of the volume; curved hollows are cut until the parts add no more than this
NEGLIGIBLE_ERROR = 0.002  # of the volume; dents that add up to less, such as a die's pips, are filled
UNDO_CUTS_RATIO = 1.2  # cuts are undone while the added volume grows by no more than this
EXACT_CHUNKS = 16  # chunks; a simple polyhedron is cut until it is exact, or has this many
SIMPLE_TRIANGLES = 300  # triangles; a mesh with no more is taken for a simple polyhedron
CANDIDATE_TRIANGLES = 1500  # triangles; planes are tried on a copy this coarse
KERF_MM = 1e-7  # the least half width of a cut, so that no skin clings to the wrong side
COARSE_KEEPS_SHARE = 0.8  # of the volume; a coarser copy that keeps less is ruined
DRAWN_TRIANGLES = 2000  # triangles; more add nothing to a picture but time

# Outlines.
OUTLINE_ERROR_MM = 0.1  # how far the convex parts may stray from an outline; a saw does no better
LOOSEST_OUTLINE_SHARE = 0.01  # of its length; how far they may, if it would otherwise need too many
FLAT_EDGE_SHARE = 0.04  # of its length; a straight edge this long is kept exactly
CURVE_SHARE = 5e-5  # of a drawing's length; how far the chords that stand for a curve may stray
GAP_SHARE = 1e-3  # of a drawing's length; ends this near were meant to meet
MAX_DRAWN_POINTS = 100_000  # points, once curves are chords; more is a picture, not an outline
MAX_DRAWN_ITEMS = 5000  # shapes, lines and curves, counting every copy
MAX_OUTLINE_CORNERS = 5000  # corners, once straight runs are joined; more take many seconds to split
SAWN_FROM_CORNERS = 16  # corners; a mesh of an outline with fewer is split exactly, as any mesh is
MAX_LOOPS = 1000  # closed lines in a drawing; each is laid over all that came before
MAX_DRAWN_DEPTH = 64  # groups, copies and masks within each other; each may need a picture of its own
MAX_STYLE_STEPS = 20_000_000  # tests of a CSS selector on an element, at worst; a few seconds' work
MASK_ITEMS = 10  # a clip or a mask counts as this many items, as the renderer gives it a picture of its own
SAME_COLOUR_LEVELS = 8  # of 255; colours this near in each channel are one, such as #fdfdfd and white
FAINT_OPACITY = 0.03  # paint that is fainter shows as less than that
WIDE_STROKE_SHARE = 0.015  # of a drawing's length; a wider line may be a picture's ink, and no cut line
OVERSHOOT_SHARE = 0.1  # of its length; an open line that runs further off the wood is no mark
NEARLY_CLOSED_SHARE = 0.03  # of its length; a cut line whose ends are nearer is a hole with a gap in it
CHECK_PIXELS = 600  # along the picture that checks a drawing's paths; it shows a fault of 0.3% of the length
TRACE_PIXELS = 2000  # along the picture that is traced where they fail; corners are good to about a pixel
