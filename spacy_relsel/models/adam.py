"""Adam for spaCy's training loop, at the speed of torch's."""

import torch
from thinc.api import Optimizer, xp2torch
from thinc.types import FloatsXd, Generator
from torch.optim.adam import adam

from ..threads import one_thread


class FusedAdam(Optimizer):
    """Takes the same steps as thinc's Adam without clipping, decay or averages.

    thinc's would spend a quarter of the CNN's training on its embeddings.
    """

    def __init__(self, learn_rate: float | Generator) -> None:
        super().__init__(learn_rate, grad_clip=0.0, use_averages=False)

    def __call__(
        self, key: tuple[int, str], weights: FloatsXd, gradient: FloatsXd, *, lr_scale: float = 1.0
    ) -> tuple[FloatsXd, FloatsXd]:
        if key not in self.mom1:
            self.mom1[key], self.mom2[key] = 0 * gradient, 0 * gradient
        steps_before = torch.tensor(float(self.nr_update[key]))
        self.nr_update[key] += 1
        with one_thread():
            adam(
                params=[xp2torch(weights)],
                grads=[xp2torch(gradient)],
                exp_avgs=[xp2torch(self.mom1[key])],
                exp_avg_sqs=[xp2torch(self.mom2[key])],
                max_exp_avg_sqs=[],
                state_steps=[steps_before],
                lr=self.learn_rate * lr_scale,
                beta1=self.b1,
                beta2=self.b2,
                eps=self.eps / (1 - self.b2 ** self.nr_update[key]) ** 0.5,  # thinc corrects no eps
                weight_decay=0.0,
                amsgrad=False,
                maximize=False,
                fused=True,
            )
        gradient.fill(0)
        return weights, gradient
