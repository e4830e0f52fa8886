"""Registers a Rust kernel as a PyTorch op, checks it, and times it beside PyTorch's own code.

cargo xtask build-ptx --manifest-path examples/pytorch/Cargo.toml
python examples/pytorch/swiglu.py
"""

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.utils.benchmark import Timer

import warpsmith

kernels = warpsmith.load(sys.argv[1] if len(sys.argv) > 1 else "target/ptx/swiglu")


def output_for(gate: Tensor, up: Tensor) -> Tensor:
    torch._check(gate.shape == up.shape, lambda: f"gate is {gate.shape} and up is {up.shape}")
    return gate.new_empty(gate.shape)


@torch.library.custom_op("rust::swiglu", mutates_args=(), device_types="cuda")
def swiglu(gate: Tensor, up: Tensor) -> Tensor:
    return kernels["forward"](gate.contiguous(), up.contiguous(), output_for(gate, up))


@torch.library.custom_op("rust::swiglu_backward", mutates_args=(), device_types="cuda")
def swiglu_backward(of_out: Tensor, gate: Tensor, up: Tensor) -> tuple[Tensor, Tensor]:
    inputs = (tensor.contiguous() for tensor in (of_out, gate, up))
    of_gate, of_up = kernels["backward"](*inputs, output_for(gate, up), output_for(gate, up))
    return of_gate, of_up


def save_inputs(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


# `torch.compile` traces with these, which give only the shapes.
swiglu.register_fake(output_for)
swiglu_backward.register_fake(lambda _, gate, up: (output_for(gate, up), output_for(gate, up)))
swiglu.register_autograd(
    lambda ctx, of_out: swiglu_backward(of_out, *ctx.saved_tensors), setup_context=save_inputs
)


def in_pytorch(gate: Tensor, up: Tensor) -> Tensor:
    return torch.nn.functional.silu(gate) * up


def with_gradients(
    function: Callable[[Tensor, Tensor], Tensor], gate: Tensor, up: Tensor, of_out: Tensor
) -> tuple[Tensor, ...]:
    out = function(gate, up)
    return out, *torch.autograd.grad(out, (gate, up), of_out)


def main() -> None:
    gate, up, of_out = (
        torch.randn(4096, 11008, device="cuda", requires_grad=True) for _ in range(3)
    )
    torch.testing.assert_close(
        with_gradients(swiglu, gate, up, of_out), with_gradients(in_pytorch, gate, up, of_out)
    )
    print("The output and both gradients agree with PyTorch's.")
    for name, function in [("Rust", swiglu), ("PyTorch", in_pytorch)]:
        names = {"step": with_gradients, "arguments": (function, gate, up, of_out)}
        seconds = Timer("step(*arguments)", globals=names).blocked_autorange().median
        print(f"{name}: {seconds * 1e6:.0f} µs forward and backward")


if __name__ == "__main__":
    main()
