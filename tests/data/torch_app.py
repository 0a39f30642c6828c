"""PyTorch programs for the tests of `profile`. usage: torch_app.py MODE"""
import sys

import torch
import triton
import triton.language as tl


@triton.jit
def triton_double(source, target, width: tl.constexpr):
    offsets = tl.program_id(0) * width + tl.arange(0, width)
    tl.store(target + offsets, 2 * tl.load(source + offsets))


def work():
    for _ in range(30):
        torch.mm(matrix, matrix)
        torch.add(vector, vector, out=result)
    torch.cuda.synchronize()


def train(as_graph):
    torch.manual_seed(0)
    model, x = torch.nn.Linear(256, 256, device="cuda"), torch.randn(64, 256, device="cuda")
    optimizer = torch.optim.SGD(model.parameters(), 1e-3)

    def step():
        optimizer.zero_grad(set_to_none=False)
        h = model(x)  # product
        h.tanh().square().mean().backward()  # loss
        optimizer.step()  # update

    with torch.cuda.stream(torch.cuda.Stream()):
        step()
        step()
    torch.cuda.synchronize()
    if as_graph:
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            step()
    for _ in range(3000):
        graph.replay() if as_graph else step()
    print("weights", model.weight.double().sum().item().hex(), file=sys.stderr)


matrix = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
vector = torch.randn(1 << 27, device="cuda")
result = torch.empty_like(vector)
if sys.argv[1] == "profiler":
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        work()
    print("own profiler saw", sum(event.device_type.name == "CUDA" for event in profiler.events()), file=sys.stderr)
elif sys.argv[1] == "triton":
    for _ in range(30):
        triton_double[(vector.numel() // 1024,)](vector, result, 1024)
    assert torch.equal(result, 2 * vector)
elif sys.argv[1] in ("train", "graph"):
    train(sys.argv[1] == "graph")
else:
    work()
print("finished", file=sys.stderr)
