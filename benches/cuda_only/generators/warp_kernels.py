# mypy: ignore-errors
"""Has Warp compile kernels to PTX."""

import tempfile
from pathlib import Path

import ptx_file
import warp as wp


@wp.kernel(module="unique", enable_backward=False)
def warp_wave(after: wp.array2d(dtype=float), now: wp.array2d(dtype=float), before: wp.array2d(dtype=float)):
    y, x = wp.tid()
    last = now.shape[0] - 1
    around = now[wp.max(y - 1, 0), x] + now[wp.min(y + 1, last), x]
    around += now[y, wp.max(x - 1, 0)] + now[y, wp.min(x + 1, last)]
    after[y, x] = now[y, x] - before[y, x] + 0.25 * around


@wp.kernel(module="unique", enable_backward=False)
def warp_springs(forces: wp.array(dtype=wp.vec3), points: wp.array(dtype=wp.vec3), others: wp.array2d(dtype=int)):
    point = wp.tid()
    force = wp.vec3()
    for spring in range(others.shape[1]):
        along = points[others[point, spring]] - points[point]
        force += wp.normalize(along) * (wp.length(along) - 0.5)
    forces[point] = force


for kernel in [warp_wave, warp_springs]:
    with tempfile.TemporaryDirectory() as folder:
        wp.compile_aot_module(kernel.module, arch=80, module_dir=folder, use_ptx=True)
        (ptx,) = Path(folder).glob("*.ptx")
        ptx_file.write(kernel.func.__name__, ptx.read_text().rstrip("\0"), 256)
