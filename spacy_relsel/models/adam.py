"""The step of thinc's Adam, taken by torch. thinc's own is a quarter of the CNN's training."""

from typing import cast

from thinc.api import Optimizer, xp2torch
from thinc.types import FloatsXd
from torch.optim.adam import adam

from ..threads import one_thread


def step(
    optimizer: Optimizer, key: tuple[int, str], weights: FloatsXd, gradient: FloatsXd
) -> FloatsXd:
    """The new weights, as from `optimizer(key, weights, gradient)`, which clears the gradient."""
    if not _is_plain_adam(optimizer):
        return optimizer(key, weights, gradient)[0]
    flat_weights, flat_gradient = weights.ravel(), gradient.ravel()
    if key not in optimizer.mom1:
        optimizer.mom1[key], optimizer.mom2[key] = 0 * flat_gradient, 0 * flat_gradient
    steps_before = optimizer.nr_update[key]
    optimizer.nr_update[key] += 1
    correction = (1 - optimizer.b2 ** (steps_before + 1)) ** 0.5  # thinc applies it to eps too
    with one_thread():
        adam(
            params=[xp2torch(flat_weights)],
            grads=[xp2torch(flat_gradient)],
            exp_avgs=[xp2torch(optimizer.mom1[key])],
            exp_avg_sqs=[xp2torch(optimizer.mom2[key])],
            max_exp_avg_sqs=[],
            state_steps=[xp2torch(gradient).new_tensor(steps_before)],
            lr=optimizer.learn_rate,
            beta1=optimizer.b1,
            beta2=optimizer.b2,
            eps=optimizer.eps / correction,
            weight_decay=0.0,
            amsgrad=False,
            maximize=False,
            fused=True,
        )
    gradient.fill(0)
    return cast(FloatsXd, flat_weights.reshape(weights.shape))


def _is_plain_adam(optimizer: Optimizer) -> bool:
    if type(optimizer) is not Optimizer or optimizer.averages is not None:
        return False
    has_extras = optimizer.L2 or optimizer.grad_clip or optimizer.use_radam
    return optimizer.b1 > 0 and optimizer.b2 > 0 and not has_extras
