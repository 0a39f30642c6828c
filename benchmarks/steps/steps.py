"""Held-out PyTorch steps, each in a faulty and a cured form. usage: steps.py [NAME [cured]]

Without arguments, prints the lines to blame and the times of both forms as JSON.
"""
import ast
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

DEVICE = "cuda"
HALF = torch.bfloat16
WARM_UPS, TIMED = 5, 30
Step = Callable[[], Any]


def noise(*sizes: int, dtype: torch.dtype = HALF) -> Tensor:
    return torch.empty(sizes, dtype=dtype, device=DEVICE).normal_()


def dense(inputs: int, outputs: int) -> nn.Linear:
    return nn.Linear(inputs, outputs, bias=False, device=DEVICE, dtype=HALF).requires_grad_(False)


def class_hits(cured: bool) -> Step:
    # Validation: count the right answers for each class.
    samples, classes = 32768, 48
    body, head, features = dense(2048, 2048), dense(2048, classes), noise(samples, 2048)
    labels = torch.randint(0, classes, (samples,), device=DEVICE)

    def evaluate() -> Any:
        right = head(body(features).relu_()).argmax(dim=1) == labels
        if cured:
            return torch.zeros(classes, dtype=torch.int32, device=DEVICE).index_add_(0, labels, right.int())
        hits = []
        for label in range(classes):
            hits.append(right[labels == label].sum().item())  # slow
        return hits

    return evaluate


def image_tower(cured: bool) -> Step:
    # Inference through a stack of convolutions.
    class Tower(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.convs = nn.ModuleList(nn.Conv2d(64, 64, 3, padding=1, bias=False) for _ in range(4))

        def forward(self, maps: Tensor) -> Tensor:
            for conv in self.convs:
                maps = conv(maps)  # slow
                maps = maps.relu_()
            return maps

    tower: Any = Tower().to(DEVICE, HALF).requires_grad_(False)
    images = noise(64, 64, 112, 112)
    if cured:
        tower = tower.to(memory_format=torch.channels_last)
        images = images.contiguous(memory_format=torch.channels_last)

    def infer() -> Any:
        return tower(images)

    return infer


def classifier_loss(cured: bool) -> Step:
    # Train a wide classification head on frozen features.
    samples, classes = 8192, 16384
    head, features = dense(512, classes).requires_grad_(), noise(samples, 512)
    labels = torch.randint(0, classes, (samples,), device=DEVICE)

    def train() -> Any:
        head.zero_grad()
        log_probs = functional.log_softmax(head(features), dim=1)
        if cured:
            loss = functional.nll_loss(log_probs, labels)
        else:
            wanted = functional.one_hot(labels, classes).to(log_probs.dtype)  # slow
            loss = -(wanted * log_probs).sum(dim=1).mean()  # slow
        loss.backward()
        return head.weight.grad

    return train


def feed_forward(cured: bool) -> Step:
    # Forward and backward through a transformer's MLP.
    class Block(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.up, self.down = dense(1024, 4096), dense(4096, 1024)

        def forward(self, tokens: Tensor) -> Tensor:
            z = self.up(tokens)
            if cured:
                z = functional.gelu(z, approximate="tanh")
            else:
                z = 0.5 * z * (1.0 + torch.tanh(math.sqrt(2.0 / math.pi) * (z + 0.044715 * z**3)))  # slow
            return self.down(z)

    block = Block().requires_grad_()
    tokens, upstream = noise(16384, 1024), noise(16384, 1024)

    def train() -> Any:
        block.zero_grad()
        block(tokens).backward(upstream)
        return block.up.weight.grad

    return train


def moving_average(cured: bool) -> Step:
    # Move a teacher's weights towards its student's.
    layers, decay = 160, 0.99
    student = [noise(1024, 1024, dtype=torch.float32) for _ in range(layers)]
    teacher = [noise(1024, 1024, dtype=torch.float32) for _ in range(layers)]

    def update() -> Any:
        if cured:
            torch._foreach_lerp_(teacher, student, 1 - decay)
        else:
            for old, new in zip(teacher, student):
                old.copy_(decay * old + (1 - decay) * new)  # slow
        return teacher[-1]

    return update


def add_positions(cured: bool) -> Step:
    # Add a sine table to embeddings and project them. The table has NumPy's default precision.
    class Encoder(nn.Module):  # type: ignore[misc]
        def __init__(self, length: int, width: int) -> None:
            super().__init__()
            rates = torch.logspace(0, -4, width // 2, dtype=torch.float64, device=DEVICE)
            angles = torch.arange(length, device=DEVICE)[:, None] * rates
            table = torch.cat((angles.sin(), angles.cos()), dim=1)
            self.table = table.to(HALF) if cured else table
            self.project = dense(width, 2 * width)

        def forward(self, embedded: Tensor) -> Tensor:
            placed = embedded + self.table  # slow
            placed = placed.to(embedded.dtype)  # slow
            return self.project(placed)

    encoder, embedded = Encoder(1024, 1024), noise(64, 1024, 1024)

    def encode() -> Any:
        return encoder(embedded)

    return encode


def best_matches(cured: bool) -> Step:
    # Retrieval: the ten closest documents for each query.
    queries, documents = noise(2048, 1024), noise(32768, 1024)

    def search() -> Any:
        similarity = queries @ documents.T
        if cured:
            return tuple(similarity.topk(10, dim=1))
        ranked, order = similarity.sort(dim=1, descending=True)  # slow
        return ranked[:, :10], order[:, :10]

    return search


def collect_outputs(cured: bool) -> Step:
    # Embed a data set batch by batch and keep all the results.
    model, batches = dense(2048, 2048), [noise(4096, 2048) for _ in range(24)]

    def embed() -> Any:
        if cured:
            return torch.cat([model(batch) for batch in batches])
        kept = batches[0].new_empty(0, model.out_features)
        for batch in batches:
            result = model(batch)
            kept = torch.cat((kept, result))  # slow
        return kept

    return embed


def nothing_wrong(cured: bool) -> Step:
    # Both forms are the same.
    first, second, tokens = dense(4096, 8192), dense(8192, 4096), noise(4096, 4096)

    def infer() -> Any:
        hidden = functional.silu(first(tokens))
        return second(hidden)

    return infer


BUILDERS = {
    builder.__name__: builder
    for builder in (
        class_hits,
        image_tower,
        classifier_loss,
        feed_forward,
        moving_average,
        add_positions,
        best_matches,
        collect_outputs,
        nothing_wrong,
    )
}


def measure(name: str, cured: bool) -> float:
    # Milliseconds for one step. No step changes a global switch, so there is none to restore.
    torch.manual_seed(0)
    run = BUILDERS[name](cured)
    for _ in range(WARM_UPS):
        run()
    torch.cuda.synchronize()
    torch.cuda.nvtx.range_push("steps")
    began = perf_counter()
    for _ in range(TIMED):
        run()
    torch.cuda.synchronize()
    seconds = perf_counter() - began
    torch.cuda.nvtx.range_pop()
    return round(1000 * seconds / TIMED, 3)


def marked_lines() -> dict[str, list[int]]:
    # The marked lines of each top-level function.
    source = Path(__file__).read_text()
    marks = [number for number, text in enumerate(source.splitlines(), 1) if text.rstrip().endswith("# slow")]
    return {
        node.name: [number for number in marks if node.lineno <= number <= (node.end_lineno or node.lineno)]
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef)
    }


def main(arguments: list[str]) -> None:
    if not arguments:
        lines, results = marked_lines(), {}
        for name in BUILDERS:
            results[name] = {"lines": lines[name], "ms": measure(name, False), "cured_ms": measure(name, True)}
            torch.cuda.empty_cache()
        print(json.dumps(results))
    elif arguments[0] in BUILDERS and arguments[1:] in ([], ["cured"]):
        print(f"{measure(arguments[0], bool(arguments[1:])):.3f} ms")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
