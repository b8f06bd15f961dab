import numpy as np
import pytest
from cuda_libraries import (
    NOT_SUPPORTED,
    TYPES,
    Array,
    Vector,
    assert_close,
    call,
    decode,
    encode,
    numbers,
    query,
    status,
)

REAL = {"C": "S", "Z": "D"}
CASES = [("S", 70_001, (1, 1)), ("D", 300, (2, -3)), ("C", 5, (3, 1)), ("Z", 9_000, (1, -1))]


class Pair:
    def __init__(self, letter, length, steps):
        self.x, self.y = numbers(letter, length), numbers(letter, length, seed=1)
        self.first, self.second = Vector(self.x, letter, steps[0]), Vector(self.y, letter, steps[1])
        self.letter, self.both = letter, [self.first, steps[0], self.second, steps[1]]

    def expect(self, x, y):
        assert_close(self.first.values(), x, self.letter)
        assert_close(self.second.values(), y, self.letter)
        self.x, self.y = x, y


@pytest.mark.parametrize(("letter", "n", "steps"), CASES)
def test_changes(handle, letter, n, steps):
    it, factor = Pair(letter, n, steps), 2 - 1j if letter in REAL else 2
    call(f"cublas{letter}axpy_v2", handle, n, encode(factor, letter), *it.both)
    it.expect(it.x, factor * it.x + it.y)
    call(f"cublas{letter}scal_v2_64", handle, n, encode(factor, letter), *it.both[:2])
    it.expect(factor * it.x, it.y)
    call(f"cublas{letter}swap_v2", handle, n, *it.both)
    it.expect(it.y, it.x)
    call(f"cublas{letter}rot_v2", handle, n, *it.both, encode(3, REAL.get(letter, letter)), encode(factor, letter))
    it.expect(3 * it.x + factor * it.y, 3 * it.y - np.conj(factor) * it.x)
    call(f"cublas{letter}copy_v2", handle, n, *it.both)
    it.expect(it.x, it.x)


def test_real_scalars_of_complex_vectors(handle):
    it = Pair("C", 40, (1, 2))
    call("cublasCsscal_v2", handle, 40, encode(3, "S"), *it.both[:2])
    it.expect(3 * it.x, it.y)
    call("cublasCsrot_v2", handle, 40, *it.both, encode(2, "S"), encode(5, "S"))
    it.expect(2 * it.x + 5 * it.y, 2 * it.y - 5 * it.x)


@pytest.mark.parametrize(("letter", "n", "steps"), CASES)
def test_reductions(handle, letter, n, steps):
    it, real = Pair(letter, n, steps), REAL.get(letter, letter)
    prefix, kind = real + letter.lower() if letter in REAL else letter, TYPES[real][1]
    for name, x in [("dotu", it.x), ("dotc", it.x.conj())] if letter in REAL else [("dot", it.x)]:
        assert query(f"cublas{letter}{name}_v2", handle, n, *it.both, kind=TYPES[letter][1]) == x @ it.y
    magnitudes, one = np.abs(it.x.real) + np.abs(it.x.imag), [handle, n, *it.both[:2]]
    assert query(f"cublas{prefix}asum_v2", *one, kind=kind) == magnitudes.sum()
    assert_close(query(f"cublas{prefix}nrm2_v2", *one, kind=kind), np.linalg.norm(it.x), letter)
    assert query(f"cublasI{letter.lower()}amax_v2", *one) == magnitudes.argmax() + 1
    assert query(f"cublasI{letter.lower()}amin_v2_64", *one, kind=np.int64) == magnitudes.argmin() + 1


@pytest.mark.parametrize("scale", [1e-30, 1e-19, 1e-10, 1e30])
def test_a_norm_stays_in_range(handle, scale):
    x = numbers("S", 1000) * scale
    vector = Vector(x, "S")
    norm = query("cublasSnrm2_v2", handle, 1000, vector, 1, kind=np.float32)
    assert norm / np.linalg.norm(x) == pytest.approx(1, 1e-5)


def test_empty_vectors(handle):
    vector = Vector(np.ones(4), "S")
    for n, step in [(0, 1), (-1, 1), (4, -1)]:
        result = np.full(1, 7, np.float32)
        call("cublasSasum_v2", handle, n, vector, step, result)
        call("cublasSscal_v2", handle, n, encode(2, "S"), vector, step)
        assert (result[0], query("cublasIsamax_v2", handle, n, vector, step)) == (0, 0)
    assert (vector.values() == 1).all()


def test_results_on_the_device(handle):
    it, result = Pair("S", 70_001, (1, 1)), Array(np.zeros(2, np.float32))
    call("cublasSetPointerMode_v2", handle, 1)
    call("cublasSdot_v2", handle, 70_001, *it.both, result)
    assert list(result.read()) == [it.x @ it.y, 0]
    call("cublasSaxpy_v2", handle, 70_001, result, *it.both)
    it.expect(it.x, (it.x @ it.y) * it.x + it.y)


@pytest.mark.parametrize("letter", "HB")
def test_narrow_floats(handle, letter):
    it, code = Pair(letter, 50, (1, 1)), TYPES[letter][0]
    typed, result = [it.first, code, 1, it.second, code, 1], encode(0, letter)
    call("cublasDotEx", handle, 50, *typed, result, code, 0)
    assert_close(decode(result, letter), it.x @ it.y, letter)
    call("cublasNrm2Ex", handle, 50, *typed[:3], result, code, 0)
    assert_close(decode(result, letter), np.linalg.norm(it.x), letter)
    call("cublasAxpyEx", handle, 50, encode(2, "S"), 0, *typed, 0)
    call("cublasScalEx", handle, 50, encode(3, "S"), 0, *typed[:3], 0)
    it.expect(3 * it.x, 2 * it.x + it.y)
    assert status("cublasDotEx", handle, 50, *typed, result, code, TYPES["D"][0]) == NOT_SUPPORTED


@pytest.mark.parametrize(("letter", "a", "b"), [("D", 3, -4), ("S", -12, 5), ("D", 0, 2), ("Z", 1 + 2j, 2 - 4j)])
@pytest.mark.parametrize("is_on_device", [False, True])
def test_a_rotation_makes_a_zero(handle, letter, a, b, is_on_device):
    scalars = [encode(a, letter), encode(b, letter), encode(0, REAL.get(letter, letter)), encode(0, letter)]
    scalars = [Array(it) for it in scalars] if is_on_device else scalars
    call("cublasSetPointerMode_v2", handle, int(is_on_device))
    call(f"cublas{letter}rotg_v2", handle, *scalars)
    r, _, cosine, sine = (it.read()[0] if is_on_device else it[0] for it in scalars)
    larger = a if abs(a) > abs(b) or letter == "Z" else b
    assert_close(np.array([cosine * a + sine * b, cosine * b - np.conj(sine) * a]), [r, 0], letter)
    assert_close(r, larger / abs(larger) * np.hypot(abs(a), abs(b)), letter)


@pytest.mark.parametrize("inputs", [(2, 3, 5, 1), (2, 3, 1, 5), (1e9, 1e-9, 3, 2), (2, 3, 5, 0)])
def test_a_modified_rotation_makes_a_zero(handle, inputs):
    d1, d2, x, y = (encode(value, "D") for value in inputs)
    params, first, second = np.full(5, np.nan), Array(x.copy()), Array(y.copy())
    call("cublasDrotmg_v2", handle, d1, d2, x, y, params)
    call("cublasDrotm_v2", handle, 1, first, 1, second, 1, params)
    assert_close(np.concatenate([first.read(), second.read()]), [x[0], 0], "D")
    assert d1[0] * x[0] ** 2 == pytest.approx(inputs[0] * inputs[2] ** 2 + inputs[1] * inputs[3] ** 2)
