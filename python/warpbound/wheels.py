"""Finds NVIDIA's wheels, which stand in where there is no CUDA Toolkit."""
import os
import sys

# CUDA 13's wheels share a folder, and those of CUDA 12 have one each.
FOLDERS = ("cu13", "cuda_cupti", "cuda_nvrtc", "cuda_runtime", "cuda_cccl", "cuda_nvcc", "nvjitlink")


def cuda_wheels() -> str:
    """Returns the wheels' folders, with colons between them."""
    roots = filter(os.path.isdir, [os.path.join(site, "nvidia") for site in sys.path])
    folders = filter(os.path.isdir, [os.path.join(root, name) for root in roots for name in FOLDERS])
    return ":".join(map(os.path.abspath, folders))


def wheel_environment() -> dict[str, str]:
    """Returns the environment variable that tells the program and the injected library where the wheels are."""
    return {"WARPBOUND_CUDA_WHEELS": cuda_wheels()}
