import pytest
import torch

import warpsmith


def ones(*shape, **options):
    return torch.ones(*shape, device="cuda", **options)


def test_tensors_are_written_in_place(kernels):
    x, y = torch.arange(1001.0, device="cuda"), torch.nn.Parameter(ones(10, 100), False)
    assert kernels["saxpy"](2, x[1:], y) is y
    assert torch.equal(y.flatten(), 2 * x[1:] + 1)
    assert kernels["saxpy"](2, ones(0), ones(0)).numel() == 0


def test_bfloat16(kernels):
    pairs = torch.zeros(16, dtype=torch.uint8, device="cuda")
    assert kernels["widen"](ones(2, 3, dtype=torch.bfloat16), pairs, 0 * ones(2)).tolist() == [1, 1]


def test_a_launch_follows_the_current_stream(kernels):
    x, y = 0 * ones(1000), 0 * ones(1000)
    kernels["saxpy"](1, x, y)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(50_000_000)
        x += 3
        assert kernels["saxpy"](1, x, y).sum().item() == 3000


def test_a_graph_captures_a_launch(kernels):
    x, y, graph = ones(100), ones(100), torch.cuda.CUDAGraph()
    kernels["saxpy"](0, x, y)
    with torch.cuda.graph(graph):
        kernels["saxpy"](2, x, y)
    graph.replay()
    graph.replay()
    assert y.tolist() == [5] * 100


@pytest.mark.parametrize(
    ("x", "reason"),
    [
        (lambda: ones(4, dtype=torch.float16), "not float16"),
        (lambda: torch.ones(4), "`x` is on the CPU, `y` is on GPU 0"),
        (lambda: ones(2, 2).T, "strides"),
        (lambda: ones(1).expand(4), "strides"),
        (lambda: ones(4).to_sparse(), "dense"),
        (lambda: ones(1, dtype=torch.complex64).conj().imag, "negation"),
        (lambda: torch.ones(4, device="meta"), "meta|CPU|GPU"),
    ],
)
def test_wrong_tensors(kernels, x, reason):
    with pytest.raises(warpsmith.ArgumentError, match=reason):
        kernels["saxpy"](1, x(), ones(4))


def test_autograd_is_never_misled(kernels):
    weights, saved = ones(4, requires_grad=True), ones(4)
    with pytest.raises(warpsmith.ArgumentError, match="autograd"):
        kernels["saxpy"](1, saved, weights)
    loss = (weights * saved).sum()
    kernels["saxpy"](1, weights, saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert kernels["saxpy"](1, ones(1), ones(1)).item() == 2
