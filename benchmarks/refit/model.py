"""The queueing model as a function of its fitted constants."""
import ctypes
import json
import tempfile

import numpy as np
from numpy.typing import NDArray
from recordings import OTHER_GPU, Recording

Floats = NDArray[np.float64]


class Model:
    """The library keeps its recordings and constants for the whole process, so make only one.

    It may be sent to a forked process, which finds the library loaded.
    """

    def __init__(self, library: str, recordings: list[Recording]) -> None:
        self.library = library
        for recording in recordings:
            with tempfile.NamedTemporaryFile("w") as file:
                json.dump(recording.report, file)
                file.flush()
                ctypes.CDLL(library).add_report(file.name.encode(), OTHER_GPU[recording.gpu].encode())
        targets = [target for recording in recordings for target in recording.targets]
        self.is_measured = np.isfinite([target.value for target in targets])
        self.targets = [target for target, is_measured in zip(targets, self.is_measured) if is_measured]
        self.measured = np.array([target.value for target in self.targets])

    def errors(self, values: dict[str, float]) -> Floats:
        """For each target, the logarithm of the prediction over the measurement."""
        library = ctypes.CDLL(self.library)
        for name, value in values.items():
            mangled = f"_ZN9warpbound6fitted{len(name)}{name}E"
            ctypes.c_double.in_dll(library, mangled).value = value
        predicted = np.empty(len(self.is_measured))
        library.predict(predicted.ctypes.data_as(ctypes.c_void_p))
        return np.array(np.log(predicted[self.is_measured] / self.measured))
