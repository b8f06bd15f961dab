"""Two Dask worker processes, each with its own CUDA_VISIBLE_DEVICES, compute on CuPy arrays and exchange them."""

from pathlib import Path

import cupy
import dask.array
import numpy
from distributed import Client, Nanny, Scheduler, SpecCluster

LOOPBACK = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}


def visible_devices() -> list[str]:
    return [cupy.cuda.Device(index).pci_bus_id for index in range(cupy.cuda.runtime.getDeviceCount())]


def check_devices(client: Client) -> None:
    seen = [client.submit(visible_devices, workers=[index], pure=False).result() for index in range(2)]
    assert seen == [[device] for device in visible_devices()[:2]], seen
    assert seen[0] != seen[1], seen


def check_handover(client: Client) -> None:
    squares = client.submit(lambda: cupy.arange(1000) ** 2, workers=[0])
    sums = client.submit(lambda values: cupy.cumsum(values).get(), squares, workers=[1])
    numpy.testing.assert_array_equal(sums.result(), numpy.cumsum(numpy.arange(1000) ** 2))


def check_chunked_array() -> None:
    host = numpy.random.default_rng(1).random((512, 512))
    chunks = dask.array.from_array(host, chunks=128).map_blocks(cupy.asarray)
    sums = (chunks * chunks.T + 1).sum(axis=0).compute()
    assert isinstance(sums, cupy.ndarray)
    numpy.testing.assert_allclose(sums.get(), (host * host.T + 1).sum(axis=0), rtol=1e-12)


def main() -> None:
    options = LOOPBACK | {"nthreads": 1, "local_directory": str(Path.cwd())}
    workers = {
        index: {"cls": Nanny, "options": options | {"env": {"CUDA_VISIBLE_DEVICES": str(index)}}} for index in range(2)
    }
    scheduler = {"cls": Scheduler, "options": LOOPBACK | {"port": 0}}
    with SpecCluster(workers, scheduler) as cluster, Client(cluster) as client:
        check_devices(client)
        check_handover(client)
        check_chunked_array()
    print("all results match")


if __name__ == "__main__":
    main()
