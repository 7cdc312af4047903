"""Trains one-against-all SVMs with libsvm."""

from dataclasses import replace

import numpy as np
from libsvm.svm import svm_parameter, svm_problem
from libsvm.svmutil import svm_train
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_matrix
from scipy.special import log_softmax

from lprd.errors import LprdError
from lprd.recognition.svm import Features, Kernel, Labels, Svm
from lprd.values import Floats

# Samples of each side that a machine starts from, and violators of the margin that join it in each round.
CHUNK = 800
ROUNDS = 6
# Up to this many samples libsvm is handed their kernel matrix, which is several times faster but takes 30 n^2 bytes.
MAX_PRECOMPUTED = 4000
# One sample in this many is kept from the machines, to calibrate their probabilities on.
CALIBRATE_EVERY = 12


def train_svm(
    features: Features,
    labels: Labels,
    rng: np.random.Generator,
    *,
    gamma: float,
    kernel: Kernel = "rbf",
    cost: float = 10.0,
    max_vectors: int = 4000,
    prior: Svm | None = None,
) -> Svm:
    """`prior`'s vectors join the samples, so that a site's model keeps what its own pictures do not show."""
    aside = rng.permutation(len(labels)) % CALIBRATE_EVERY == 0
    # A rare class needs every sample that it has.
    aside &= np.bincount(labels)[labels] >= CALIBRATE_EVERY
    samples, classes = features[~aside], labels[~aside]
    if prior:
        samples, classes = np.vstack([samples, prior.vectors]), np.concatenate([classes, prior.labels])
    svm = one_against_all(samples, classes, rng, kernel, gamma, cost)
    if len(svm.vectors) > max_vectors:
        svm = _reduced(svm, samples, max_vectors, rng)
    return replace(svm, sharpness=_sharpness(svm, features[aside], labels[aside]))


def one_against_all(
    features: Features, labels: Labels, rng: np.random.Generator, kernel: Kernel, gamma: float, cost: float
) -> Svm:
    classes = np.unique(labels)
    if len(classes) < 2:
        raise LprdError("too few characters were found to train a classifier on")
    coefficients = np.zeros((len(labels), len(classes)), np.float32)
    biases = np.zeros(len(classes), np.float32)
    for machine, label in enumerate(classes):
        signs = np.where(labels == label, 1.0, -1.0)
        support, weights, biases[machine] = _by_chunks(features, signs, rng, kernel, gamma, cost)
        coefficients[support, machine] = weights
    used = coefficients.any(axis=1)
    return Svm(kernel, gamma, features[used], labels[used], coefficients[used], biases, classes)


def _by_chunks(
    features: Features, signs: NDArray[np.float64], rng: np.random.Generator, kernel: Kernel, gamma: float, cost: float
) -> tuple[Labels, Floats, float]:
    """Vapnik's chunking: solves for a few samples, adds those left inside the margin, and repeats."""
    chunk = np.concatenate([rng.permutation(np.flatnonzero(signs == sign))[:CHUNK] for sign in (1, -1)])
    watched = np.arange(len(signs))
    for done in range(1, ROUNDS + 1):
        support, weights, bias = _solve(features[chunk], signs[chunk], kernel, gamma, cost)
        support = chunk[support]
        if done == ROUNDS:
            break
        unnamed = np.zeros(1, np.intp)
        machine = Svm(kernel, gamma, features[support], unnamed, weights[:, None], np.array([bias], "f"), unnamed)
        margins = signs[watched] * machine.decisions(features[watched])[:, 0]
        violators = np.setdiff1d(watched[margins < 0.98], support)
        if len(violators) <= len(support) // 50:
            break
        chunk = np.concatenate([support, rng.permutation(violators)[: max(CHUNK, len(support))]])
        if done > 1:
            # The solution now moves little, so the samples farthest from its margin need no further look.
            watched = watched[margins <= max(np.median(margins), 1.1)]
    return support, weights, bias


def _solve(
    features: Features, signs: NDArray[np.float64], kernel: Kernel, gamma: float, cost: float
) -> tuple[Labels, Floats, float]:
    """libsvm's support indices, their coefficients and the bias."""
    count = len(signs)
    precomputed = count <= MAX_PRECOMPUTED
    if precomputed:
        # libsvm wants each row to start with its serial number.
        rows = np.hstack([np.arange(1, count + 1, dtype="f")[:, None], _gram(features, features, kernel, gamma)])
        options = "-t 4"
    else:
        rows = _scaled(features)
        options = f"-g {gamma} " + ("-t 2" if kernel == "rbf" else "-t 1 -d 2 -r 1")
    # Built by hand, since a conversion would drop zeros, and libsvm finds precomputed values by position.
    width = rows.shape[1]
    dense = csr_matrix((rows.ravel(), np.tile(np.arange(width, dtype="i"), count), np.arange(count + 1) * width))
    model = svm_train(svm_problem(signs, dense, precomputed), svm_parameter(f"{options} -c {cost} -e 0.01 -m 400 -q"))
    weights = np.ctypeslib.as_array(model.sv_coef[0], (model.l,)).astype(np.float32)
    # With labels of 1 and -1, libsvm's decision value is always positive for 1.
    return np.array(model.get_sv_indices()) - 1, weights, -model.rho[0]


def _scaled(features: Features) -> Floats:
    return features.astype(np.float32) / np.float32(127.5) - 1


def _gram(left: Features, right: Features, kernel: Kernel, gamma: float) -> Floats:
    a, b = _scaled(left), _scaled(right)
    products: Floats = (gamma * a) @ b.T
    if kernel == "quadratic":
        return np.square(products + 1)
    products *= 2
    products -= gamma * np.square(a).sum(axis=1)[:, None]
    products -= gamma * np.square(b).sum(axis=1)
    return np.exp(products, out=products)


def _reduced(svm: Svm, samples: Features, count: int, rng: np.random.Generator) -> Svm:
    """The reduced-set method: the machines on fewer vectors that best repeat these decision values on the samples."""
    weight = np.linalg.norm(svm.coefficients, axis=1).astype(float) ** 0.5
    kept = np.sort(rng.choice(len(weight), count, replace=False, p=weight / weight.sum()))
    vectors = svm.vectors[kept]
    points = np.vstack([svm.vectors, rng.permutation(samples)[: len(svm.vectors)]])
    normal, moments = np.zeros((count, count)), np.zeros((count, len(svm.classes)))
    for part in np.array_split(points, len(points) // 2000 + 1):
        gram = _gram(part, vectors, svm.kernel, svm.gamma).astype(float)
        normal += gram.T @ gram
        moments += gram.T @ (svm.decisions(part) - svm.biases)
    # Enough of a ridge to keep the coefficients within single precision.
    normal[np.diag_indices(count)] += 1e-7 * np.trace(normal) / count
    coefficients = np.linalg.solve(normal, moments).astype(np.float32)
    return replace(svm, vectors=vectors, labels=svm.labels[kept], coefficients=coefficients)


def _sharpness(svm: Svm, features: Features, labels: Labels) -> float:
    decisions = svm.decisions(features)
    truth = svm.classes == labels[:, None]
    # As Platt does, doubt the labels by one sample in all: without errors the factor would grow without end.
    targets = truth + 1 / (max(len(labels), 1) * len(svm.classes))

    def loss(factor: float) -> float:
        return -float((targets * log_softmax(factor * decisions, axis=1)).sum())

    return float(minimize_scalar(loss, bounds=(1, 12)).x) if len(labels) else 3.0
