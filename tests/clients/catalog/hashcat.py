"""hashcat finds the input of hashes that are made here. It first tests its kernels, and stops if they fail."""

import base64
import hashlib
import re
from pathlib import Path

from harness import Client, Program, install

QUICK: list[str] = []
SECRET, SALT = "lamp42", "pepper"


def digest(algorithm: str) -> str:
    return hashlib.new(algorithm, SECRET.encode()).hexdigest()


def pbkdf2(rounds: int) -> str:
    key = hashlib.pbkdf2_hmac("sha256", SECRET.encode(), SALT.encode(), rounds)
    return f"sha256:{rounds}:{base64.b64encode(SALT.encode()).decode()}:{base64.b64encode(key).decode()}"


def client(work: Path) -> Client:
    hashcat = install("hashcat")
    (work / "words").write_text("desk\nlamp\nchair\n")
    (work / "rules").write_text("u\nr\n$4 $2\nc $1\n")
    mask = ["--attack-mode=3", "l?l?l?l?d?d"]
    searches = {
        "md5-mask": ["--hash-type=0", digest("md5"), *mask],
        "md5-rules": ["--hash-type=0", "--optimized-kernel-enable", digest("md5"), "--rules-file=rules", "words"],
        "sha1-hybrid": ["--hash-type=100", digest("sha1"), "--attack-mode=6", "words", "?d?d"],
        "sha512-mask": ["--hash-type=1700", "--optimized-kernel-enable", digest("sha512"), *mask],
        "sha3-mask": ["--hash-type=17400", "--optimized-kernel-enable", digest("sha3_256"), *mask],
        "pbkdf2-mask": ["--hash-type=10900", pbkdf2(100), "--attack-mode=3", "lam?l?d?d"],
    }
    command: list[str | Path] = [hashcat / "usr/share/hashcat/hashcat", "--backend-ignore-opencl", "--hwmon-disable"]
    options = ["--potfile-disable", "--restore-disable", "--logfile-disable"]
    found = rf"(?s)Finished self-test.*:{re.escape(SECRET)}$"
    return Client(
        tests=[Program(name, [*command, *options, *search], found) for name, search in searches.items()],
        environment={"LD_LIBRARY_PATH": f"{install('nvrtc')}/lib:{hashcat}/usr/lib/x86_64-linux-gnu"},
    )
