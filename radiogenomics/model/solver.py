"""Many small linear SVMs at once: those that share all features but one.

Each solves libsvm's problem, min |w|^2 / 2 + sum_i c_i max(0, 1 - y_i (w.x_i + b)), by Mehrotra's
predictor-corrector interior-point method, in the reduced form of Ferris and Munson (2002), whose linear
system is only as large as w. Unlike SMO it takes the same steps whatever the data, so that
sixteen SVMs can run side by side in vector registers.

With z_i = y_i (1, x_i) and v = (b, w), the optimum has, for each patient i,
    z_i.v - 1 = surplus - loss,    alpha * surplus = 0,    room * loss = 0,    room = c - alpha,
all four non-negative, and (0, w) = sum_i alpha_i z_i.
GAIN and PUSH are the terms of alpha's Newton step, d_alpha = gain * (push - z_i.d_v).
"""

import numpy as np
from numba import njit

from radiogenomics.model.lanes import WIDTH, Lanes, everywhere, if_above, load, store

OWN, ALPHA, ROOM, SURPLUS, LOSS, PER_ALPHA, PER_ROOM, GAIN, PUSH, D_ALPHA, D_SURPLUS, D_LOSS = range(12)
MAX_STEPS = 60
# How far inside its bounds the search starts, and how close to them one step may go.
START_GAP, STEP_FRACTION = 0.3, 0.99
# Relative to the mean cost. It leaves w some ten times closer to the optimum than libsvm's default does.
FINAL_GAP = 1e-5


def solve(
    shared: np.ndarray,
    values: np.ndarray,
    columns: np.ndarray,
    positive: np.ndarray,
    costs: np.ndarray,
    factors: np.ndarray | None = None,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """One SVM for each of `columns`: on the `shared` features and that column of `values`.

    `costs` is each patient's C, which `factors` multiplies for each SVM. `start` is (b, w) of an SVM on
    the shared features alone. Returns a column of (b, w shared, w own) for each SVM.
    """
    signs = np.where(positive, 1.0, -1.0)
    design = np.empty((len(signs), shared.shape[1] + 1))
    design[:, 0] = signs
    np.multiply(shared, signs[:, None], out=design[:, 1:])
    factors = np.ones(len(columns)) if factors is None else factors
    start = np.zeros(design.shape[1]) if start is None else np.ascontiguousarray(start)
    solutions = np.empty((design.shape[1] + 1, len(columns)))
    size = design.shape[1] + 1
    state, system = _aligned(len(signs), 12), _aligned(size + 3, size)
    _solve_all(design, values, columns, costs, factors, start, state, system, solutions)
    return solutions


def intercept_range(projections: np.ndarray, positive: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The lowest and the highest optimal b for each column of w.x. They differ if no row is on the margin."""
    kinks = np.where(positive, 1.0, -1.0)[:, None] - projections
    order = np.argsort(kinks, axis=0)
    slopes = np.cumsum(costs[order], axis=0) - costs[positive].sum()
    rounding = 1e-9 * costs.mean()
    ends = np.stack([(slopes > -rounding).argmax(axis=0), (slopes > rounding).argmax(axis=0)])
    return np.take_along_axis(kinks, np.take_along_axis(order, ends, axis=0), axis=0)


def _aligned(rows: int, columns: int) -> np.ndarray:
    """Room for lanes that start on a cache line; loads that straddle two take twice as long."""
    buffer = np.empty(rows * columns * WIDTH + 8)
    skip = -buffer.ctypes.data % 64 // 8
    return buffer[skip : skip + len(buffer) - 8].reshape(rows, columns, WIDTH)


@njit(cache=True, error_model="numpy")
def _solve_all(
    design: np.ndarray,
    values: np.ndarray,
    columns: np.ndarray,
    costs: np.ndarray,
    factors: np.ndarray,
    start: np.ndarray,
    state: np.ndarray,
    system: np.ndarray,
    solutions: np.ndarray,
) -> None:
    """`system` holds the Newton matrix, and below it the rows for v, its step and scratch values."""
    patients, own = design.shape
    size = own + 1
    position, direction, scratch = size, size + 1, size + 2
    for first in range(0, len(columns), WIDTH):
        for lane in range(WIDTH):
            problem = min(first + lane, len(columns) - 1)
            system[scratch, 0, lane] = factors[problem]
            for i in range(patients):
                state[i, OWN, lane] = design[i, 0] * values[i, columns[problem]]
        factor = load(system, (scratch, 0))
        total_cost = 0.0
        for i in range(patients):
            # The point of the central path that has this patient's present margin.
            margin = -1.0
            for a in range(own):
                margin += design[i, a] * start[a]
            root = (margin * margin + 4 * START_GAP**2) ** 0.5
            surplus, loss = START_GAP + (root + margin) / 2, START_GAP + (root - margin) / 2
            store(state, (i, SURPLUS), everywhere(surplus))
            store(state, (i, LOSS), everywhere(loss))
            store(state, (i, ALPHA), factor * (costs[i] * START_GAP / surplus))
            store(state, (i, ROOM), factor * (costs[i] * START_GAP / loss))
            total_cost += costs[i]
        for a in range(size):
            store(system, (position, a), everywhere(start[a] if a < own else 0.0))

        for _ in range(MAX_STEPS):
            gap = _build_system(design, state, system)
            remaining = gap / (factor * (2 * total_cost))
            step = _find_step(design, state, system, gap)
            # A solved SVM stands still, so that its answer does not depend on its neighbours.
            step = if_above(remaining, FINAL_GAP, step, 0.0)
            gap = everywhere(0.0)
            for i in range(patients):
                d_alpha = step * load(state, (i, D_ALPHA))
                alpha, room = load(state, (i, ALPHA)) + d_alpha, load(state, (i, ROOM)) - d_alpha
                surplus_now = load(state, (i, SURPLUS)) + step * load(state, (i, D_SURPLUS))
                loss_now = load(state, (i, LOSS)) + step * load(state, (i, D_LOSS))
                store(state, (i, ALPHA), alpha)
                store(state, (i, ROOM), room)
                store(state, (i, SURPLUS), surplus_now)
                store(state, (i, LOSS), loss_now)
                gap += alpha * surplus_now + room * loss_now
            for a in range(size):
                moved = load(system, (position, a)) + step * load(system, (direction, a))
                store(system, (position, a), moved)
            store(system, (scratch, 0), gap / (factor * (2 * total_cost)))
            unsolved = False
            for lane in range(WIDTH):
                unsolved |= system[scratch, 0, lane] > FINAL_GAP
            if not unsolved:
                break
        for a in range(size):
            for lane in range(min(WIDTH, len(columns) - first)):
                solutions[a, first + lane] = system[position, a, lane]


@njit(cache=True, error_model="numpy")
def _build_system(design: np.ndarray, state: np.ndarray, system: np.ndarray) -> Lanes:
    """Form and factor the Newton matrix, and return the duality gap. Sums run in pairs to hide latency."""
    patients, own = design.shape
    gap = everywhere(0.0)
    for i in range(patients):
        alpha, room = load(state, (i, ALPHA)), load(state, (i, ROOM))
        surplus, loss = load(state, (i, SURPLUS)), load(state, (i, LOSS))
        product, blend = alpha * room, surplus * room + loss * alpha
        inverse = 1.0 / (product * blend)
        per_product = inverse * blend
        store(state, (i, PER_ALPHA), room * per_product)
        store(state, (i, PER_ROOM), alpha * per_product)
        store(state, (i, GAIN), product * product * inverse)
        store(state, (i, PUSH), loss - surplus)
        gap += alpha * surplus + room * loss
    for a in range(own):
        for b in range(0, a + 1, 2):
            c = min(b + 1, a)
            one, two = everywhere(0.0), everywhere(0.0)
            for i in range(patients):
                gain = load(state, (i, GAIN))
                one += gain * (design[i, a] * design[i, b])
                two += gain * (design[i, a] * design[i, c])
            store(system, (a, b), one)
            store(system, (a, c), two)
    for b in range(own):
        one, two = everywhere(0.0), everywhere(0.0)
        for i in range(patients):
            z = load(state, (i, OWN))
            weighted = load(state, (i, GAIN)) * z
            one += weighted * design[i, b]
            two += weighted * z
        store(system, (own, b), one)
        store(system, (own, own), two)
    # LDL' factors, in place; the diagonal holds 1 / D and the upper triangle L D.
    for a in range(own + 1):
        for b in range(a + 1):
            entry = load(system, (a, b)) + (1.0 if a == b > 0 else 0.0)
            for c in range(b):
                entry -= load(system, (c, a)) * load(system, (b, c))
            if b < a:
                store(system, (b, a), entry)
                store(system, (a, b), entry * load(system, (b, b)))
            else:
                store(system, (a, a), if_above(entry, 1e-30, 1.0 / entry, 0.0))
    return gap


@njit(cache=True, error_model="numpy")
def _find_step(design: np.ndarray, state: np.ndarray, system: np.ndarray, gap: Lanes) -> Lanes:
    """Predict, correct, store the direction, and return how far along it the bounds let each SVM go."""
    patients, own = design.shape
    position, direction = own + 1, own + 2
    step = everywhere(0.0)
    for correcting in (False, True):
        total = everywhere(0.0)
        for i in range(patients):
            pull = load(state, (i, ALPHA)) + load(state, (i, GAIN)) * load(state, (i, PUSH))
            store(state, (i, D_ALPHA), pull)
            total += pull * load(state, (i, OWN))
        store(system, (direction, own), total)
        for a in range(0, own, 2):
            b = min(a + 1, own - 1)
            one, two = everywhere(0.0), everywhere(0.0)
            for i in range(patients):
                pull = load(state, (i, D_ALPHA))
                one += pull * design[i, a]
                two += pull * design[i, b]
            store(system, (direction, a), one)
            store(system, (direction, b), two)
        for a in range(1, own + 1):
            entry = load(system, (direction, a)) - load(system, (position, a))
            for b in range(a):
                entry -= load(system, (a, b)) * load(system, (direction, b))
            store(system, (direction, a), entry)
        for a in range(own, -1, -1):
            entry = load(system, (direction, a)) * load(system, (a, a))
            for b in range(a + 1, own + 1):
                entry -= load(system, (b, a)) * load(system, (direction, b))
            store(system, (direction, a), entry)

        fastest = everywhere(0.0)
        curve = everywhere(0.0)
        for i in range(patients):
            change = load(state, (i, OWN)) * load(system, (direction, own))
            for a in range(own):
                change += design[i, a] * load(system, (direction, a))
            d_alpha = load(state, (i, GAIN)) * (load(state, (i, PUSH)) - change)
            surplus, loss = load(state, (i, SURPLUS)), load(state, (i, LOSS))
            alpha_falls = (0.0 - d_alpha) * load(state, (i, PER_ALPHA))
            room_falls = d_alpha * load(state, (i, PER_ROOM))
            if correcting:
                d_surplus = load(state, (i, D_SURPLUS)) + surplus * alpha_falls
                d_loss = load(state, (i, D_LOSS)) + loss * room_falls
                inverse = -1.0 / (surplus * loss)
                surplus_falls, loss_falls = d_surplus * loss * inverse, d_loss * surplus * inverse
            else:
                d_surplus, d_loss = surplus * alpha_falls - surplus, loss * room_falls - loss
                surplus_falls, loss_falls = 1.0 - alpha_falls, 1.0 - room_falls
                curve += d_alpha * (d_surplus - d_loss)
            store(state, (i, D_ALPHA), d_alpha)
            store(state, (i, D_SURPLUS), d_surplus)
            store(state, (i, D_LOSS), d_loss)
            one = if_above(alpha_falls, room_falls, alpha_falls, room_falls)
            two = if_above(surplus_falls, loss_falls, surplus_falls, loss_falls)
            one = if_above(one, two, one, two)
            fastest = if_above(one, fastest, one, fastest)
        step = if_above(fastest, STEP_FRACTION, STEP_FRACTION / fastest, 1.0)
        if not correcting:
            shrink = 1.0 - step + step * step * curve / gap
            target = shrink * shrink * shrink * gap / (2 * patients)
            for i in range(patients):
                d_alpha = load(state, (i, D_ALPHA))
                to_surplus = (target - d_alpha * load(state, (i, D_SURPLUS))) * load(state, (i, PER_ALPHA))
                to_loss = (target + d_alpha * load(state, (i, D_LOSS))) * load(state, (i, PER_ROOM))
                to_surplus -= load(state, (i, SURPLUS))
                to_loss -= load(state, (i, LOSS))
                store(state, (i, D_SURPLUS), to_surplus)
                store(state, (i, D_LOSS), to_loss)
                store(state, (i, PUSH), to_surplus - to_loss)
    return step
