"""A search for better rows: several climbers, each of which takes the best of many random moves a round.

A move changes one or two columns, or goes along the difference of two real rows. The second kind keeps
columns that belong together in step, so a climber can follow the edge of the data.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from kwcore.analysis.whatif.space import RowSpace, differs
from kwcore.progress import report
from kwcore.space.arrays import Floats, Mask

_ROUNDS, _IDLE_ROUNDS = 30, 5
_COLUMN_MOVES, _JOINT_MOVES = 90, 30
# The best moves of a round are also tried together, so many at a time.
_TOGETHER = (2, 4, 8, 16)
# In spreads, as powers of ten.
_SHORTEST, _LONGEST = -2.3, 0.2


@dataclass(frozen=True, eq=False)
class Climbing:
    space: RowSpace
    merit: Callable[[Floats], Floats]
    penalty: Callable[[Floats], Floats]
    """Taken off the merit, and infinite for a row that is not allowed. Only likely gains are asked for it."""
    home: Floats | None = None
    """A row that moves may go back toward."""
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def visited(self, starts: Floats, movable: Mask) -> Floats:
        """Every allowed row at which a climber stood. `movable` has a line for each of `starts`."""
        rows, idle = starts.copy(), np.where(movable.any(axis=1), 0, _IDLE_ROUNDS)
        merits = self.merit(rows) - self.penalty(rows)
        path = [rows[merits > -np.inf]]
        for done in range(_ROUNDS):
            if not len(active := np.flatnonzero(idle < _IDLE_ROUNDS)):
                break
            report(done, _ROUNDS, "Trying other values")
            tried, gained = self._round(rows[active], merits[active], movable[active])
            is_better = gained > merits[active]
            idle[active] = np.where(is_better, 0, idle[active] + 1)
            rows[active[is_better]], merits[active[is_better]] = tried[is_better], gained[is_better]
            path.append(tried[is_better])
        return np.vstack(path)

    def _round(self, rows: Floats, merits: Floats, movable: Mask) -> tuple[Floats, Floats]:
        """Each climber's best move, and its merit."""
        moves = np.hstack([self._column_moves(rows, movable), self._joint_moves(rows, movable)])
        moves, gained = self._judged(moves, rows, merits)
        climbers, order = np.arange(len(rows)), np.argsort(-gained, axis=1, kind="stable")
        together, combined = rows.copy(), []
        for rank in range(max(_TOGETHER)):
            move, is_gain = moves[climbers, order[:, rank]], gained[climbers, order[:, rank]] > -np.inf
            together = np.where(is_gain[:, None] & ~differs(together, rows), move, together)
            combined += [together] if rank + 1 in _TOGETHER else []
        more, more_gained = self._judged(np.stack(combined, axis=1), rows, merits)
        moves, gained = np.hstack([moves, more]), np.hstack([gained, more_gained])
        return moves[climbers, gained.argmax(axis=1)], gained.max(axis=1)

    def _judged(self, moves: Floats, rows: Floats, merits: Floats) -> tuple[Floats, Floats]:
        """climbers × moves: each made round, and its merit; −∞ unless it is an allowed gain."""
        changed = differs(moves, rows[:, None]) & (self.home is None or differs(moves, self.home))
        flat = self.space.nearest(moves.reshape(-1, rows.shape[1]), changed.reshape(-1, rows.shape[1]))
        gained = self.merit(flat)
        to_beat = np.repeat(merits, moves.shape[1])
        if (is_gain := gained > to_beat).any():
            gained[is_gain] -= self.penalty(flat[is_gain])
        return flat.reshape(moves.shape), np.where(gained > to_beat, gained, -np.inf).reshape(moves.shape[:2])

    def _column_moves(self, rows: Floats, movable: Mask) -> Floats:
        moves, random = np.repeat(rows, _COLUMN_MOVES, axis=0), self.random
        for share in (1.0, 0.5):  # of the moves, which get a first and a second change
            columns = np.concatenate([random.choice(np.flatnonzero(own), _COLUMN_MOVES) for own in movable])
            columns[random.random(len(columns)) >= share] = -1
            for column, domain in enumerate(self.space.domains.values()):
                count = len(own := np.flatnonzero(columns == column))
                values, kind = domain.drawn(count, random), random.random(count)
                if domain.choices is None:
                    lengths = np.maximum(domain.spread * self._lengths(count), 10.0**-domain.decimals)
                    values = np.where(
                        kind < 0.65, moves[own, column] + random.choice([-1, 1], count) * lengths, values
                    )
                moves[own, column] = (
                    values if self.home is None else np.where(kind < 0.15, self.home[column], values)
                )
        return moves.reshape(len(rows), _COLUMN_MOVES, -1)

    def _joint_moves(self, rows: Floats, movable: Mask) -> Floats:
        shape, real = (len(rows), _JOINT_MOVES), self.space.real
        first, second = real[self.random.integers(len(real), size=(2, *shape))]
        steps = first - second
        if self.home is not None:  # no further column is drawn in, and some moves lead straight back
            steps = np.where(differs(rows, self.home)[:, None], steps, 0)
            steps[:, ::3] = (self.home - rows)[:, None]
        is_number = np.array([domain.choices is None for domain in self.space.domains.values()])
        steps = np.where((movable & is_number)[:, None], np.nan_to_num(steps), 0)
        return np.asarray(
            rows[:, None] + steps * self._lengths(steps.size // rows.shape[1]).reshape(*shape, 1)
        )

    def _lengths(self, count: int) -> Floats:
        return np.asarray(10 ** self.random.uniform(_SHORTEST, _LONGEST, count))
