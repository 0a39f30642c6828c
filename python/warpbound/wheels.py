"""Finds NVIDIA's wheels, which stand in where there is no CUDA Toolkit."""
import pathlib
import sys

# CUDA 13's wheels share a folder, and those of CUDA 12 have one each.
FOLDERS = ("cu13", "cuda_cupti", "cuda_nvrtc", "cuda_runtime", "cuda_cccl", "cuda_nvcc", "nvjitlink")


def wheel_environment() -> dict[str, str]:
    """The variable that tells the program and its library of them."""
    folders = (pathlib.Path(site, "nvidia", name).absolute() for site in sys.path for name in FOLDERS)
    return {"WARPBOUND_CUDA_WHEELS": ":".join(str(folder) for folder in folders if folder.is_dir())}
