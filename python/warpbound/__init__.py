"""Tells whether a CUDA kernel is bandwidth-, compute- or latency-bound. A thin layer over the `warpbound` command."""
from .commands import diff, inspect, load, occupancy, simulate
from .errors import Error, ImpossibleLaunch, InputError, MachineError
from .measuring import Recording, analyze, profile
from .records import Kernel
from .report import Report

__all__ = ["Error", "ImpossibleLaunch", "InputError", "Kernel", "MachineError", "Recording", "Report", "analyze",
           "diff", "inspect", "load", "occupancy", "profile", "simulate"]
