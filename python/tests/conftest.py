from pathlib import Path

import pytest

import warpsmith


def pytest_addoption(parser):
    default = Path(__file__).parents[2] / "target" / "ptx"
    parser.addoption("--ptx", type=Path, default=default, help="where `build-ptx` wrote")


@pytest.fixture(scope="session")
def stem(request):
    return request.config.getoption("--ptx") / "python_tests"


@pytest.fixture(scope="session")
def kernels(stem):
    return warpsmith.load(stem)
