import numpy as np
import pytest
from thinc.api import Adam

from spacy_relsel.models import adam


def descend(step, settings):
    rates = (0.1 / number for number in range(1, 99))
    optimizer = Adam(rates, **{"grad_clip": 0.0, "use_averages": False, **settings})
    weights, rng = np.zeros((5, 3), dtype="f"), np.random.default_rng(0)
    for _ in range(9):
        gradient = (rng.normal(size=(5, 3)) * [1, 1e-7, 0]).astype("f")  # so small that eps counts
        weights = step(optimizer, (1, "W"), weights, gradient)
        optimizer.step_schedules()
        assert not gradient.any()
    return weights


@pytest.mark.parametrize("settings", [{}, {"grad_clip": 0.1}, {"L2": 0.5}])
def test_the_steps_are_thincs(settings):
    plain = descend(lambda optimizer, *arguments: optimizer(*arguments)[0], settings)
    np.testing.assert_allclose(descend(adam.step, settings), plain, rtol=1e-3)
    assert plain[:, :2].all()
