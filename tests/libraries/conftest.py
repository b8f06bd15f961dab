import pytest
from cuda_libraries import call, create, start


@pytest.fixture
def handle():
    start()
    made = create("cublasCreate_v2")
    yield made
    call("cublasDestroy_v2", made)


def pytest_configure(config):
    config.addinivalue_line("markers", "ours: only for our libraries")
