"""What a file in `catalog` gives: `client(work)` installs its tools and returns a `Client`.

`work` is the client's working directory. It lasts between runs, so the client's own caches belong there.
A client's tests come in parts, such as files, and a test is named `PART::NAME`.
The file's `QUICK` lists what `--quick` runs, as `PART` or `PART::NAME` with `*` for any text. It may be empty.
"""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
ROOT = HERE.parents[1]
CATALOG = HERE / "catalog"
JOBS = HERE / "jobs"
REPORTERS = HERE / "reporters"

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Program:
    """One test that is a whole process. It must exit with status 0, and print a match for the regex `expect`."""

    name: str
    command: Command
    expect: str
    directory: Path | None = None

    @property
    def parts(self) -> Sequence[str]:
        return [self.name]


@dataclass(frozen=True)
class Suite:
    """A command that runs the parts that are appended to it, and tells of each test through `reporters`."""

    command: Command
    parts: Sequence[str]
    directory: Path | None = None


@dataclass(frozen=True)
class Client:
    tests: Sequence[Program | Suite]
    environment: Mapping[str, str | Path] = field(default_factory=dict)
    timeout: float = 600
    """The seconds that one test may take."""


def pytest_suite(python: Path, directory: Path, files: Sequence[str], *options: str) -> Suite:
    """Test files, named from `directory`."""
    ours = ["-p", "report_pytest", "-p", "no:cacheprovider", "--capture=sys", "--continue-on-collection-errors"]
    return Suite([python, "-m", "pytest", *ours, "--tb=short", "--no-summary", "-qq", *options], files, directory)


def unittest_suite(python: Path, package: str, directory: Path) -> Suite:
    """The test modules of a package, which is in `directory`."""
    files = directory.rglob("test_*.py")
    modules = [".".join(file.relative_to(directory).with_suffix("").parts) for file in files]
    return Suite([python, "-m", "report_unittest", package], modules)


def install(tool: str) -> Path:
    """The folder of a tool in `tools/recipes`."""
    return Path(subprocess.check_output([ROOT / "tools/install", tool], text=True).rstrip("\n"))
