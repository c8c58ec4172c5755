"""Shape on one axial slice."""

import numpy as np


def largest_slice(core: np.ndarray, whole: np.ndarray) -> int:
    """The axial slice with the most core. The whole tumour breaks ties, and decides if there is no core."""
    return int(np.lexsort((whole.sum(axis=(0, 1)), core.sum(axis=(0, 1))))[-1])


def shape2d(mask: np.ndarray, spacing: float) -> dict[str, float]:
    """The paper's morphology of a slice of square pixels."""
    pixels = np.argwhere(mask)
    found = {"area_mm2": len(pixels) * spacing**2}
    if len(pixels) < 2:
        return found
    pixels -= pixels.min(axis=0)
    minor, major = 4 * np.sqrt(np.maximum(np.linalg.eigvalsh(np.cov(pixels.T, bias=True)), 0))
    return found | {
        "perimeter_mm": _perimeter(mask) * spacing,
        "extent": len(pixels) / (pixels.max(axis=0) + 1).prod(),
        "solidity": len(pixels) / _pixels_in_hull(pixels),
        "major_axis_mm": major * spacing,
        "minor_axis_mm": minor * spacing,
        "eccentricity": np.sqrt(1 - (minor / major) ** 2),
    }


def _perimeter(mask: np.ndarray) -> float:
    """Length of the marching-squares contour, holes included."""
    padded = np.pad(mask, 1).view(np.uint8)
    a, b, c, d = padded[:-1, :-1], padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]
    inside = a + b + c + d
    corners = np.count_nonzero(inside % 2) + 2 * np.count_nonzero((inside == 2) & (a == d))
    return np.count_nonzero((inside == 2) & (a != d)) + corners * 0.5**0.5


def _pixels_in_hull(pixels: np.ndarray) -> int:
    """Pixel centres within the convex hull of the midpoints of the pixels' sides."""
    sides = (2 * pixels[:, None] + [(1, 0), (-1, 0), (0, 1), (0, -1)]).reshape(-1, 2) + 1
    rows = np.arange(1, sides[:, 0].max(), 2)
    upper = _envelope(sides, rows)
    lower = -_envelope(sides * [1, -1], rows)
    return int((np.floor((upper - 1) / 2 + 1e-9) - np.ceil((lower - 1) / 2 - 1e-9) + 1).sum())


def _envelope(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The height of the points' upper convex hull in each of these rows."""
    heights = np.full(points[:, 0].max() + 1, -np.inf)
    np.maximum.at(heights, points[:, 0], points[:, 1].astype(float))
    chain: list[tuple[int, float]] = []
    for x, y in enumerate(heights.tolist()):
        if y > -np.inf:
            while len(chain) > 1:
                (x0, y0), (x1, y1) = chain[-2:]
                if (y1 - y0) * (x - x0) > (y - y0) * (x1 - x0):
                    break
                chain.pop()
            chain.append((x, y))
    return np.interp(rows, *np.transpose(chain))
