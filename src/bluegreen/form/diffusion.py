"""Eq. 21, 22 and 29: a random walk between similar places, and the coordinates in which it spreads."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.neighbors import NearestNeighbors

_NEIGHBOURS = 15  # of each place, which keeps the kernel sparse
_DENSE = 500  # places, up to which the dense eigensolver is quick


def diffusion_map(features: np.ndarray, count: int = 3) -> np.ndarray:
    """Places between which the walk passes easily get close coordinates."""
    places = len(features)
    if places <= count + 1:
        return np.full((places, count), np.nan)
    distances, nearest = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, places)).fit(features).kneighbors(features)
    reach = np.maximum(distances[:, -1], 1e-9)
    weights = np.exp(-2 * distances**2 / (reach[:, None] * reach[nearest]))
    kernel = sparse.csr_array(
        (weights.ravel(), (np.repeat(np.arange(places), nearest.shape[1]), nearest.ravel())), (places, places)
    )
    kernel = kernel.maximum(kernel.T) + 1e-6 * sparse.eye_array(places)
    roots = np.sqrt(kernel.sum(axis=1))
    symmetric = sparse.diags_array(1 / roots) @ kernel @ sparse.diags_array(1 / roots)
    steady = roots / np.linalg.norm(roots)
    if places <= _DENSE:
        values, vectors = np.linalg.eigh(symmetric.toarray() - np.outer(steady, steady))
    else:
        without_steady = sparse.linalg.LinearOperator((places, places), lambda x: symmetric @ x - steady * (steady @ x))
        values, vectors = eigsh(without_steady, count, which="LA", v0=np.cos(np.arange(places)), tol=1e-5)
    coordinates = (vectors * values / steady[:, None])[:, ::-1][:, :count]
    return coordinates * np.sign(coordinates[np.abs(coordinates).argmax(axis=0), np.arange(count)])
