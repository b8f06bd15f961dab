"""Makes the wheel. pip calls this, as PEP 517 says, when it installs from the source."""

import base64
import csv
import hashlib
import io
import platform
import stat
import tempfile
import zipfile
from pathlib import Path

from contents import DISCLAIMER, DOCUMENTS, NAME, ROOT, SUMMARY, Contents, lay_out, output

FILE_NAME = NAME.replace("-", "_")


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as prefix:
        # pip unpacks it at once.
        return make(lay_out(Path(prefix)), Path(wheel_directory), quick=True).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    version = output("cargo", "pkgid").strip().rpartition("@")[2]
    archive = Path(sdist_directory, f"{FILE_NAME}-{version}.tar.gz").resolve()
    folder = f"{FILE_NAME}-{version}/"
    description = f"--add-virtual-file={folder}PKG-INFO:{metadata(version)}"
    output("git", "archive", f"--prefix={folder}", description, f"--output={archive}", "HEAD")
    return archive.name


def metadata(version: str) -> str:
    return (
        f"Metadata-Version: 2.1\nName: {NAME}\nVersion: {version}\nSummary: {SUMMARY}. {DISCLAIMER}\n"
        "License: (MIT OR Apache-2.0) AND Apache-2.0 WITH LLVM-exception AND NCSA\n"
        f"Description-Content-Type: text/markdown\n\n{(ROOT / 'README.md').read_text(encoding='utf-8')}"
    )


def forwarder(link: Path) -> bytes:
    """A wheel cannot hold a link, and a copy would load as a second driver. This library does nothing but
    bring the real one in, whose symbols the loader then finds through it."""
    with tempfile.TemporaryDirectory() as name:
        folder, target = Path(name), link.readlink().name
        empty = ["cc", "-shared", "-nostdlib", "-x", "c", "/dev/null", "-x", "none"]
        # A stand-in, so that the forwarder asks for the file's name and not for its soname.
        output(*empty, f"-Wl,-soname,{target}", "-o", folder / target)
        beside = "-Wl,--disable-new-dtags,-rpath,$ORIGIN"
        output(*empty, "-Wl,--no-as-needed", folder / target, beside, "-o", folder / link.name)
        return (folder / link.name).read_bytes()


def make(contents: Contents, folder: Path, quick: bool) -> Path:
    stem = f"{FILE_NAME}-{contents.version}"
    tag = f"py3-none-manylinux_{contents.glibc[0]}_{contents.glibc[1]}_{platform.machine()}"
    path = folder / f"{stem}-{tag}.whl"
    record = io.StringIO()
    with zipfile.ZipFile(path, "w") as wheel:

        def write(name: str, data: bytes, mode: int = 0o644) -> None:
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | mode) << 16
            wheel.writestr(member, data, zipfile.ZIP_STORED if quick else zipfile.ZIP_DEFLATED)

        def add(name: str, data: bytes, mode: int = 0o644) -> None:
            write(name, data, mode)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            csv.writer(record).writerow([name, f"sha256={digest}", len(data)])

        for file in contents.files():
            relative = file.relative_to(contents.prefix)
            name = f"scripts/{file.name}" if relative.parent == Path("bin") else f"data/{relative}"
            # The other libraries keep no state of their own, so copies can stand for their links.
            data = forwarder(file) if file.name == "libcuda.so.1" else file.read_bytes()
            add(f"{stem}.data/{name}", data, stat.S_IMODE(file.stat().st_mode))
        info = f"{stem}.dist-info"
        add(f"{info}/licenses/copyright", (contents.prefix / DOCUMENTS / "copyright").read_bytes())
        add(f"{info}/METADATA", metadata(contents.version).encode())
        add(f"{info}/WHEEL", f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\nTag: {tag}\n".encode())
        write(f"{info}/RECORD", f"{record.getvalue()}{info}/RECORD,,\r\n".encode())
    return path
