import numpy as np
import pytest
import torch

from wec.deep.epochs import classification_plan


def test_a_row_counts_in_the_loss_as_often_as_its_weight():
    pieces, labels = [np.array([1]), np.array([2])], np.array([0, 1])

    def loss(rows, weights):
        def forward(ids, mask):
            return torch.hstack([ids[:, :1], -ids[:, :1]]).float()

        plan = classification_plan(forward, pieces, labels, 0, 4, "float32", weights, epochs=1)
        return plan.loss(np.array(rows)).item()

    assert loss([0, 1], np.array([1.5, 0.5])) == pytest.approx(loss([0, 0, 0, 1], None))
