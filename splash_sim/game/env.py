"""Splash as a PettingZoo AEC environment."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from splash_sim.core.checks import number, whole_number
from splash_sim.core.files import PathLike
from splash_sim.core.table_env import TableEnv
from splash_sim.game.account import table_of
from splash_sim.game.features import Features
from splash_sim.game.footprints import footings, pose_index, top_heading_deg
from splash_sim.game.legality import is_legal_aim
from splash_sim.game.match import Match, Referee, cut_pieces
from splash_sim.game.play import count_players, listed, round_the_table
from splash_sim.game.strategies.aims import Aim, aims_anywhere, best_aim, over_top
from splash_sim.hands.hand import HandSource, load_hand
from splash_sim.judge.judge import Judge
from splash_sim.judge.rules import RulesSource, load_rules
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE
from splash_sim.physics.model.placement import Placement
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet

# The outermost aims lie this many half-widths of the top from the safest one, so a collapse can be chosen.
_REACH = 1.25
_LEAST_HALF_WIDTH_MM = 1.0
_SITE_FEATURES = 3  # where it is from the top piece, along and across, and its clearance


class SplashEnv(TableEnv):
    """Splash for learning agents.

    `players`, `rules`, `pieces`, `hand`, `physics` and `engine` are as in `play`. `match.state` is the game's
    state, and `match.events` its log. A player who is out by drops has no more turns, and is terminated with
    the others at the end.

    An action is a piece, by its place in `pieces`; or `stop_action`; or an entry of `aims`. A placement is
    the piece and then the aim, or the aim alone if the piece was handed over. Fallen pieces are taken one an
    action, and `stop_action` takes no more.

    An aim is (pose, turns from lined up, steps along the top piece, steps across it), counted from the safest
    point. Poses that the set does not allow are masked.

    - `aim_steps`, up to 20, is the number of steps to each side. The outermost lies 1.25 half-widths of the
      top piece away.
    - `aim_step_mm` gives steps a fixed length instead. Short ones lean a tower finely, and long ones reach
      far enough past a narrow top to knock it over.
    - `yaw_steps` turns make half a circle.
    - Where a piece may go anywhere, `aims` repeats for each of the `sites` roomiest safe regions, up to 32.
      Steps are then shares of that region's clearance, and sites that do not exist are masked.

    The observation holds these, in order. Heights in the tower are shares of all pieces end to end, and other
    lengths of the longest piece. A base has no row.

    1. A row for each of `pieces`. It has five flags: in the pool, fallen, chosen or in hand, in the tower, on
       top. For a piece in the tower, its centre follows, along, across and above the top piece's, and the
       cosine and sine of its heading. Then come its reserve, one-hot by seat, and its pose, one-hot.
    2. A row for each seat, from the agent's own. It has the drops as a share of `drops_to_end`, and four
       flags: it is seat 0, it is to move, it gave or built before the present builder, and the last piece
       lifted was its own.
    3. The decision, one-hot (draft, place, take, give, borrow), and the turn as a share of `max_turns`.
    4. If `observe` names "margin", the tower's margin. It is 1 for a bare table, and 0 where statics gives
       none.
    5. If it names "safe_region", eight numbers a piece: how far from the top piece's centre its safe region
       reaches, along that piece and then at every 45 degrees anticlockwise. They are 1 on a bare table, -1 if
       nowhere is safe, and 0 for a piece that is in no reserve or hand.
    6. If it names "sizes", each piece's mass as a share of the heaviest. Then come, for each of its poses,
       half the length and width of its foot and of its top, and its height.
    7. Where a piece may go anywhere, three numbers for each pose and site of the piece chosen: the site's
       place along and across the top piece, and its clearance.
    """

    def __init__(
        self,
        *,
        players: int | None = None,
        rules: RulesSource = "leaflet",
        pieces: PieceSet | PathLike | None = None,
        hand: HandSource | Sequence[HandSource] = "adult",
        physics: str = "auto",
        engine: str = DEFAULT_ENGINE,
        aim_steps: int = 2,
        aim_step_mm: float | None = None,
        yaw_steps: int = 2,
        sites: int = 4,
        observe: str | Sequence[str] = (),
        referee: Referee | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._aim_steps = whole_number("aim_steps", aim_steps, 1, 20)
        self._step_mm = None if aim_step_mm is None else number("aim_step_mm", aim_step_mm, 0.001, 1000)
        self._yaw_steps = whole_number("yaw_steps", yaw_steps, 1, 36)
        self._rules, self._set = load_rules(rules), load_pieces(pieces)
        self.sites = whole_number("sites", sites, 1, 32) if self._rules.anywhere else 1
        hands = [load_hand(source) for source in listed(hand)]
        players = count_players(self._rules, players, len(hands))
        self._hands = round_the_table(hands, players, "hand")
        self._referee = referee or Judge(physics, engine=engine)
        self.pieces = self._set.pieces()
        self._encoder = Features(self.pieces, players, listed(observe))
        poses = max(len(piece.shape.poses) for piece in self.pieces)
        offsets = range(-self._aim_steps, self._aim_steps + 1)
        self.aims = list(product(range(poses), range(self._yaw_steps), offsets, offsets))
        self.stop_action = len(self.pieces)
        actions = self.stop_action + 1 + self.sites * len(self.aims)
        self._poses = poses
        super().__init__(
            "splash_v0",
            players=players,
            actions=actions,
            features=self._encoder.size + _SITE_FEATURES * self.sites * poses * self._rules.anywhere,
            render_mode=render_mode,
        )

    def aim_action(
        self, pose: int = 0, quarter_turns: int = 0, along: int = 0, across: int = 0, site: int = 0
    ) -> int:
        """The number of an aim. By default, the safest one in the steadiest pose.

        `quarter_turns` counts steps of yaw, which are quarter turns unless `yaw_steps` was given.
        """
        first = self.stop_action + 1 + whole_number("site", site, 0, self.sites - 1) * len(self.aims)
        return first + self.aims.index((pose, quarter_turns, along, across))

    def _start(self, seed: int) -> None:
        self._box = cut_pieces(self._set, seed)
        self.match = Match(
            rules=self._rules,
            pieces=self._box,
            hands=self._hands,
            referee=self._referee,
            seed=seed,
            table=self._set.table,
        )
        self._picked: list[Piece] = []  # chosen so far in a decision that takes several actions

    def _act(self, action: int) -> None:
        decision = self.match.state.decision
        if action < self.stop_action:
            self._picked.append(self._box[action])
        if decision.kind == "place":
            if action < self.stop_action:
                return
            self.match.choose(self._placements[action])
        elif decision.kind == "take":
            if action != self.stop_action and len(self._picked) < decision.most:
                return
            self.match.choose(self._picked)
        else:
            self.match.choose(self._picked[0])
        if self.match.state.decision.most == 0:  # nothing may be taken, so there is nothing to ask
            self.match.choose([])
        held = self.match.state.held
        self._picked = [] if held is None else [held]

    def _mask(self) -> NDArray[np.int8]:
        decision, mask = self.match.state.decision, np.zeros_like(self._legal)
        if decision.kind == "place" and self._picked:
            self._placements = self._legal_placements(self._picked[0])
            mask[list(self._placements)] = 1
            return mask
        offered = {piece.id for piece in decision.options} - {piece.id for piece in self._picked}
        mask[: self.stop_action] = [piece.id in offered for piece in self._box]
        mask[self.stop_action] = decision.kind == "take" and len(self._picked) >= decision.least
        return mask

    def _legal_placements(self, piece: Piece) -> dict[int, Placement]:
        tower, anywhere = self.match.state.tower, self._rules.anywhere
        heading = math.radians(top_heading_deg(tower))
        cos, sin = math.cos(heading), math.sin(heading)
        centres = {pose: self._centres(piece, pose) for pose in piece.playable}
        legal, choices = {}, product(range(self.sites), self.aims)
        for action, (site, (pose, turns, along, across)) in enumerate(choices, self.stop_action + 1):
            if site < len(centres.get(pose, ())):
                centre, half = centres[pose][site]
                u, v = along * self._stride_mm(half[0]), across * self._stride_mm(half[1])
                x, y = centre.x_mm + u * cos - v * sin, centre.y_mm + u * sin + v * cos
                placement = replace(
                    centre, x_mm=x, y_mm=y, yaw_deg=centre.yaw_deg + 180 * turns / self._yaw_steps
                )
                if is_legal_aim(tower, placement, anywhere):
                    legal[action] = placement
        return legal

    def _stride_mm(self, half_width_mm: float) -> float:
        return self._step_mm or max(half_width_mm, _LEAST_HALF_WIDTH_MM) * _REACH / self._aim_steps

    def _centres(self, piece: Piece, pose: int) -> list[tuple[Placement, tuple[float, float]]]:
        """The safest aim of each site, and the half-widths that steps from it are a share of."""
        tower = self.match.state.tower
        if aims := self._sites(piece, pose):
            return [(over_top(tower, aim.placement, True), (aim.outlook.clearance_mm,) * 2) for aim in aims]
        half = footings(top.piece.shape)[pose_index(top)].top_mm if (top := tower.top) else (0.0, 0.0)
        hand = self._hands[self.match.state.builder]
        return [(over_top(tower, best_aim(tower, piece, pose, hand).placement), half)]

    def _sites(self, piece: Piece, pose: int) -> list[Aim]:
        return aims_anywhere(self.match.state.tower, piece, pose, self.sites) if self._rules.anywhere else []

    def _seat(self) -> int:
        return self.match.state.decision.seat

    def _features(self, seat: int) -> NDArray[Any]:
        state = self.match.state
        features = self._encoder.encode(state, seat, self._picked)
        if not self._rules.anywhere:
            return features
        rows = np.zeros((self._poses, self.sites, _SITE_FEATURES))
        for piece in self._picked if state.decision.kind == "place" else ():
            for pose in piece.playable:
                for site, aim in enumerate(self._sites(piece, pose)):
                    rows[pose, site] = self._encoder.site(state.tower, aim.outlook)
        return np.concatenate([features, rows.ravel()])

    def _payoffs(self) -> Sequence[float] | None:
        state = self.match.state
        if not state.over:
            return None
        if not (winners := state.winners):
            return [0.0] * state.players
        loss = len(winners) / (state.players - len(winners))
        return [1.0 if seat in winners else -loss for seat in range(state.players)]

    def _unfinished(self) -> bool:
        return self.match.state.ended_by == "unfinished"

    def _text(self) -> str:
        return table_of(self.match.state)


def env(**options: Any) -> Any:
    """A `SplashEnv` with PettingZoo's usual check on the order of calls."""
    return SplashEnv(**options).ordered()
