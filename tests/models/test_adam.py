import numpy as np
from thinc.api import Adam

from spacy_relsel.models.adam import FusedAdam


def test_the_fused_steps_are_thincs():
    def descend(optimizer):
        weights, rng = np.zeros((5, 3), dtype="f"), np.random.default_rng(0)
        for _ in range(9):
            # Some gradients are so small that eps counts.
            gradient = (rng.normal(size=(5, 3)) * [1, 1e-7, 0]).astype("f")
            weights, gradient = optimizer((1, "W"), weights, gradient)
            optimizer.step_schedules()
            assert not gradient.any()
        return weights

    def rates():
        return (0.1 / step for step in range(1, 99))

    plain = descend(Adam(rates(), grad_clip=0.0, use_averages=False))
    np.testing.assert_allclose(descend(FusedAdam(rates())), plain, rtol=1e-3)
    assert plain[:, :2].all()
