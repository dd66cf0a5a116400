"""The combiner and the swarm against equations 2 to 7, written out with loops."""

import numpy as np
import pytest

from wec.ensemble.combiner import Combiner
from wec.ensemble.objective import Loss
from wec.ensemble.options import Search, Swarm
from wec.ensemble.search import search
from wec.ensemble.support import SupportMatrix

ROWS, MEMBERS, CLASSES = 60, 3, 4


@pytest.fixture(params=range(3))
def problem(request):
    random = np.random.default_rng(request.param)
    labels = np.arange(ROWS) % CLASSES
    supports = random.random((ROWS, MEMBERS, CLASSES)) + 0.3 * np.eye(CLASSES)[labels][:, None]
    return (supports / supports.sum(axis=2, keepdims=True)).astype(np.float32), labels


def equation_2(weights, supports):
    combined = [
        sum(weights[i][m] * supports[i][m] for i in range(MEMBERS)) / MEMBERS
        for m in range(CLASSES)
    ]
    return combined.index(max(combined))


def equations_3_and_4(weights, supports, labels):
    return sum(1 - (equation_2(weights, supports[n]) == labels[n]) for n in range(ROWS)) / ROWS


def equations_5_to_7(supports, labels, particles, iterations, random):
    shape = (particles, MEMBERS, CLASSES)
    w, v = random.uniform(0, 1, shape), random.uniform(-1, 1, shape)
    own = w.copy()
    own_loss = [equations_3_and_4(each, supports, labels) for each in w]
    history = [min(own_loss)]
    for _ in range(iterations):
        best = own[own_loss.index(min(own_loss))].copy()
        r1, r2 = random.random(shape), random.random(shape)
        for p in range(particles):
            for i in range(MEMBERS):
                for m in range(CLASSES):
                    pull = 1.494 * r1[p, i, m] * (best[i, m] - w[p, i, m])
                    pull += 1.494 * r2[p, i, m] * (own[p, i, m] - w[p, i, m])
                    v[p, i, m] = min(1, max(-1, 0.9 * v[p, i, m] + pull))
                    w[p, i, m] = min(1, max(0, w[p, i, m] + v[p, i, m]))
            if (loss := equations_3_and_4(w[p], supports, labels)) < own_loss[p]:
                own[p], own_loss[p] = w[p], loss
        history.append(min(own_loss))
    return own[own_loss.index(min(own_loss))], history


def test_the_combiner_is_equation_2(problem):
    supports, _ = problem
    weights = np.random.default_rng(0).random((MEMBERS, CLASSES))
    combiner = Combiner("linear", np.ones(MEMBERS), weights, np.zeros(CLASSES), 2.5)
    decided = combiner.probabilities(np.log(supports)).argmax(axis=1)
    assert decided.tolist() == [equation_2(weights, row) for row in supports]


def test_the_loss_is_equation_4(problem):
    supports, labels = problem
    swarm = np.random.default_rng(0).random((7, MEMBERS, CLASSES))
    expected = [equations_3_and_4(weights, supports, labels) for weights in swarm]
    assert Loss(supports.T, labels, "accuracy")(swarm) == pytest.approx(expected)


def test_the_search_is_equations_5_to_7(problem):
    supports, labels = problem
    rows = np.arange(ROWS)
    matrix = SupportMatrix(
        np.log(supports), np.zeros(MEMBERS, bool), rows, labels, rows % 2, rows >= 0, rows >= 0
    )
    combiner, history = search(matrix, Search(swarm=Swarm(particles=8, iterations=12)), seed=5)
    weights, expected = equations_5_to_7(supports, labels, 8, 12, np.random.default_rng(5))
    assert history == pytest.approx(expected)
    assert combiner.weights == pytest.approx(weights, abs=1e-6)
    assert history[-1] < history[0]


def test_the_swarm_has_the_papers_constants():
    assert Swarm().model_dump() == {
        "particles": 50,
        "iterations": 100,
        "inertia": 0.9,
        "social": 1.494,
        "cognitive": 1.494,
    }
