"""Makes the Debian package. It has no scripts, and touches neither the loader's settings nor a system libcuda."""

from pathlib import Path

from contents import DISCLAIMER, NAME, SUMMARY, Contents, output


def make(contents: Contents, folder: Path, quick: bool) -> Path:
    """The contents' prefix is called usr, and is alone in its folder."""
    root = contents.prefix.parent
    architecture = output("dpkg", "--print-architecture").strip()
    fields = {
        "Package": NAME,
        "Version": contents.version,
        "Architecture": architecture,
        "Maintainer": "The project's contributors",
        "Section": "libs",
        "Priority": "optional",
        "Installed-Size": sum(file.lstat().st_size for file in contents.files()) // 1024,
        "Depends": f"libc6 (>= {contents.glibc[0]}.{contents.glibc[1]}), libgcc-s1, zlib1g",
        "Suggests": "libvulkan1, libze1",
        "Description": f"{SUMMARY}\n Start a program with `zluda run -- PROGRAM`.\n {DISCLAIMER}",
    }
    control = root / "DEBIAN/control"
    control.parent.mkdir()
    control.write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
    for directory in [root, control.parent]:
        directory.chmod(0o755)
    path = folder / f"{NAME}_{contents.version}_{architecture}.deb"
    output("dpkg-deb", "--root-owner-group", "-Zzstd", f"-z{1 if quick else 12}", "--build", root, path)
    return path
