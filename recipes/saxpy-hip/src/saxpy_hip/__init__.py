"""y = a * x + y on an AMD GPU."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

_library = ctypes.CDLL(str(Path(__file__).with_name("libsaxpy.so")))


def saxpy(a: float, x: Sequence[float], y: Sequence[float]) -> list[float]:
    if len(x) != len(y):
        raise ValueError("x and y differ in length")
    vector = ctypes.c_float * len(x)
    result = vector(*y)
    status = _library.saxpy(len(x), ctypes.c_float(a), vector(*x), result)
    if status != 0:
        raise RuntimeError(f"HIP error {status}")
    return list(result)
