"""NVIDIA's cuRAND gives the sequences that it gives on NVIDIA's driver.

Run as a script on that driver, this prints the lines of curand.expected.
"""

import ctypes
import hashlib
import itertools
from ctypes import c_double, c_float, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from cuda.pathfinder import load_nvidia_dynamic_lib
from device_array import DeviceArray

CURAND = ctypes.CDLL(load_nvidia_dynamic_lib("curand").abs_path)
PSEUDORANDOM = {"xorwow": 101, "mrg32k3a": 121, "mtgp32": 141, "mt19937": 142, "philox": 161}
GENERATORS = PSEUDORANDOM | {"sobol32": 201, "scrambled_sobol32": 202, "sobol64": 203, "scrambled_sobol64": 204}
# The end of each function's name, the type of its numbers, and its parameters.
DISTRIBUTIONS: dict[str, tuple[Any, ...]] = {
    "bits": ("", np.uint32),
    "long_bits": ("LongLong", np.uint64),
    "uniform": ("Uniform", np.float32),
    "uniform_double": ("UniformDouble", np.float64),
    "normal": ("Normal", np.float32, c_float(1), c_float(2)),
    "normal_double": ("NormalDouble", np.float64, c_double(1), c_double(2)),
    "lognormal": ("LogNormal", np.float32, c_float(1), c_float(0.5)),
    "lognormal_double": ("LogNormalDouble", np.float64, c_double(1), c_double(0.5)),
    "poisson_small": ("Poisson", np.uint32, c_double(4)),
    "poisson_large": ("Poisson", np.uint32, c_double(1500)),
}
CASES = [
    f"{generator}-{distribution}"
    for generator, distribution in itertools.product(GENERATORS, DISTRIBUTIONS)
    if distribution != ("bits" if generator.endswith("64") else "long_bits")
]
# More than a generator's threads give in one step, and no multiple of that.
COUNT = 20_004


def call(name: str, *arguments: object) -> None:
    if status := getattr(CURAND, f"curand{name}")(*arguments):
        raise RuntimeError(f"curand{name} gave {status}")


def generate(case: str) -> np.ndarray:
    """The numbers of two calls, so that the second shows the state that the first left."""
    kind, distribution = case.split("-")
    function, dtype, *parameters = DISTRIBUTIONS[distribution]
    outputs = [DeviceArray(np.zeros(COUNT, dtype)) for _ in range(2)]
    generator = c_void_p()
    call("CreateGenerator", ctypes.byref(generator), GENERATORS[kind])
    if kind in PSEUDORANDOM:
        call("SetPseudoRandomGeneratorSeed", generator, c_uint64(0x1234_5678_9ABC))
    else:
        call("SetQuasiRandomGeneratorDimensions", generator, 3)
    if not kind.startswith("mt"):
        call("SetGeneratorOffset", generator, c_uint64(5000))
    for output in outputs:
        call(f"Generate{function}", generator, c_void_p(output.data_ptr()), c_size_t(COUNT), *parameters)
    numbers = np.concatenate([output.get() for output in outputs])
    call("DestroyGenerator", generator)
    return numbers


def is_approximate(case: str) -> bool:
    """These rest on the approximate instructions for sine, cosine, logarithm and power."""
    return case.endswith("normal")


def summary(case: str, numbers: np.ndarray) -> list[str]:
    """A digest of every bit; or a few of the numbers, and the mean square of all."""
    if is_approximate(case):
        return [f"{number:.8g}" for number in (*numbers[::5715], np.mean(np.square(numbers, dtype=np.float64)))]
    return [hashlib.sha256(numbers).hexdigest()[:16]]


@pytest.mark.parametrize("case", CASES)
def test_sequence(case: str) -> None:
    lines = Path(__file__).with_name("curand.expected").read_text().splitlines()
    [expected] = [words for name, *words in map(str.split, lines) if name == case]
    actual = summary(case, generate(case))
    if is_approximate(case):
        np.testing.assert_allclose(np.float64(actual), np.float64(expected), rtol=2e-6, atol=5e-6)
    else:
        assert actual == expected


if __name__ == "__main__":
    for case in CASES:
        print(case, *summary(case, generate(case)))
