"""K-means and self-organising maps, computed from the samples' inner products.

That matrix is made once for each draw of genes, and then serves every k at a cost that ignores the genes.
"""

import numpy as np
from numba import njit

SOM_EPOCHS, KMEANS_SWEEPS = 20, 100


def kmeans_clusters(products: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """One run of Hartigan's k-means from k random samples."""
    seeds = rng.permutation(len(products))[:k]
    clusters = (products.diagonal()[seeds, None] - 2 * products[seeds]).argmin(axis=0)
    clusters[seeds] = np.arange(k)
    members = np.eye(k)[clusters].T
    sums = members @ products
    _move_samples(products, clusters, sums, (sums * members).sum(axis=1), members.sum(axis=1))
    return clusters


def som_clusters(products: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """A batch map of k nodes in a line, whose neighbourhood shrinks until each node stands alone."""
    nodes = np.zeros((k, len(products)))
    nodes[np.arange(k), rng.permutation(len(products))[:k]] = 1
    gaps = np.subtract.outer(np.arange(k), np.arange(k)) ** 2
    for radius in np.geomspace(k / 3, 0.15, SOM_EPOCHS):
        sums = nodes @ products
        winners = ((sums * nodes).sum(axis=1, keepdims=True) - 2 * sums).argmin(axis=0)
        nodes = np.exp(-gaps / (2 * radius**2))[:, winners] + 1e-300
        nodes /= nodes.sum(axis=1, keepdims=True)
    return winners


@njit(cache=True, nogil=True)
def _move_samples(
    products: np.ndarray, clusters: np.ndarray, sums: np.ndarray, squares: np.ndarray, sizes: np.ndarray
) -> None:
    """Move one sample at a time to wherever it most lowers the sum of squares, until none moves.

    `sums[c, i]` is sample i's product with the sum of cluster c, and `squares[c]` that sum's with itself.
    """
    for _ in range(KMEANS_SWEEPS):
        moved = False
        for i in range(len(clusters)):
            old, own = clusters[i], products[i, i]
            if sizes[old] == 1:
                continue
            new, lowest = old, np.inf
            for c in range(len(sizes)):
                distance = own - 2 * sums[c, i] / sizes[c] + squares[c] / sizes[c] ** 2
                cost = distance * sizes[c] / (sizes[c] + (-1 if c == old else 1))
                if cost < lowest:
                    new, lowest = c, cost
            if new != old:
                squares[old] += own - 2 * sums[old, i]
                squares[new] += own + 2 * sums[new, i]
                for j in range(len(clusters)):
                    sums[old, j] -= products[i, j]
                    sums[new, j] += products[i, j]
                sizes[old] -= 1
                sizes[new] += 1
                clusters[i], moved = new, True
        if not moved:
            return
