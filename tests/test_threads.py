from collections import defaultdict

import torch
from torch.overrides import TorchFunctionMode


class ThreadCounts(TorchFunctionMode):
    """Notes with how many threads each of torch's functions is called."""

    def __init__(self):
        self.by_function = defaultdict(set)

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.by_function[function.__name__].add(torch.get_num_threads())
        return function(*args, **(kwargs or {}))


def test_the_cnn_wakes_no_threads_and_leaves_their_number_as_it_was(world, request):
    before = torch.get_num_threads()
    request.addfinalizer(lambda: torch.set_num_threads(before))
    torch.set_num_threads(2)
    with ThreadCounts() as counts:
        nlp = world.train(world.corpus(20), epochs=1, selector="none")
        world.extract(nlp, "Ada founded Initech.")
    for function in "addmm", "mm", "softmax", "backward":
        assert counts.by_function[function] == {1}, function
    assert torch.get_num_threads() == 2
