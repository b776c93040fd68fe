"""Launches kernels of the framework that the first argument names."""

import sys


def pytorch():
    import torch

    x = torch.randn(256, 512, device="cuda")
    q = x.bfloat16().view(2, 4, 256, 64)
    attention = torch.nn.functional.scaled_dot_product_attention
    return x.relu(), x.softmax(1), x.sum(), x.cumsum(1), x.sort(), torch.layer_norm(x, [512]), attention(q, q, q)


def cublas():
    import torch

    x = torch.randn(512, 512).cuda()
    halves, doubles = x.cpu().bfloat16().cuda(), x.cpu().double().cuda()
    return x @ x, halves @ halves, doubles @ doubles, x @ x[0]


def cudnn():
    import torch

    x, weights = torch.randn(8, 32, 32, 32), torch.randn(64, 32, 3, 3)
    return torch.conv2d(x.cuda(), weights.cuda()), torch.conv2d(x.half().cuda(), weights.half().cuda())


def with_triton():
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def add(x, y, out):
        at = tl.program_id(0) * 64 + tl.arange(0, 64)
        tl.store(out + at, tl.load(x + at) + tl.load(y + at))

    @triton.jit
    def square(x, out):
        at = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
        tl.store(out + at, tl.dot(tl.load(x + at), tl.load(x + at)))

    x, out = torch.randn(64, 64).cuda(), torch.zeros(64, 64).cuda()
    add[(64,)](x, x, out)
    square[(1,)](x, out)


def with_cupy():
    import cupy

    x = cupy.arange(10000, dtype="f4")
    return cupy.sin(x), x.reshape(100, 100).max(axis=0), x[::2].copy()


def profiled():
    import torch

    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        torch.ones(1000, device="cuda").sin().cpu()
    assert any("sin_kernel" in event.name for event in profile.events())


globals()[sys.argv[1]]()
