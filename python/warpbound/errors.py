class Error(Exception):
    """Its message is the command's."""


class ImpossibleLaunch(Error):
    """The GPU could not start the launch."""


class InputError(Error, ValueError):
    """Bad arguments or a bad file, which includes a kernel that does not compile or that faults."""


class MachineError(Error):
    """The machine lacks something: a GPU, CUPTI, a compiler, memory or disk space."""


def error_of(status: int, message: str) -> Error:
    """Returns the exception for one of the command's exit statuses."""
    return {1: ImpossibleLaunch, 2: InputError, 3: MachineError}.get(status, Error)(message)
