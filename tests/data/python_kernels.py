"""Work for the tests of `warpbound.analyze`, each of about 100 us on an H100."""
import torch
import triton
import triton.language as tl

ELEMENTS = 36 << 20
x = torch.randn(ELEMENTS, device="cuda")
y = torch.empty_like(x)
matrix = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)


@triton.jit
def triton_double(source, target, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + index, 2 * tl.load(source + index))


def double(block=1024, elements=ELEMENTS):
    triton_double[(elements // block,)](x, y, BLOCK=block)


def layer():
    torch.add(x, x, out=y)
    return matrix @ matrix
