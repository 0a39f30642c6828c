"""A JAX program for the tests of `profile`. usage: jax_app.py [FOLDER for a trace by JAX's own profiler]"""
import pathlib
import sys

import jax


def work():
    for _ in range(30):
        (matrix @ matrix).block_until_ready()


matrix = jax.random.normal(jax.random.key(0), (8192, 8192), "bfloat16")
work()
if len(sys.argv) > 1:
    with jax.profiler.trace(sys.argv[1]):
        work()
    trace = jax.profiler.ProfileData.from_file(str(next(pathlib.Path(sys.argv[1]).rglob("*.xplane.pb"))))
    lines = [line for plane in trace.planes if "GPU" in plane.name for line in plane.lines]
    print("own profiler saw", sum(len(list(line.events)) for line in lines), file=sys.stderr)
