"""Prints llama-bench's tokens a second, under `zluda run` and on the machine's own driver."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from models import MODELS, write

ROUNDS = 2


def speeds(command: list[str | Path]) -> list[float]:
    """Of a prompt and of generating, each the best of three after one to warm up."""
    options = ["-ngl", "99", "-p", "512", "-n", "128", "-r", "3", "-o", "json"]
    return [max(test["samples_ts"]) for test in json.loads(subprocess.check_output([*command, *options]))]


def compare(launcher: list[str | Path], command: list[str | Path]) -> str:
    rounds = [speeds(side + command) for _ in range(ROUNDS) for side in (launcher, [])]
    ours, peer = ([max(each) for each in zip(*rounds[first::2], strict=True)] for first in range(2))
    cells = [f"{mine:,.0f} | {theirs:,.0f} | {mine / theirs:.2f}" for mine, theirs in zip(ours, peer, strict=True)]
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zluda", type=Path)
    parser.add_argument("llama_bench", type=Path)
    parser.add_argument("--model", choices=MODELS, action="append")
    arguments = parser.parse_args()
    launcher = [arguments.zluda, "run", "--backend", "vulkan", "--"]
    print("| model | flash attention | prompt: ours | NVIDIA | ratio | generation: ours | NVIDIA | ratio |")
    print("| --- | --- |" + " ---: |" * 6)
    for name in arguments.model or MODELS:
        with tempfile.NamedTemporaryFile(suffix=".gguf") as file:
            write(MODELS[name], Path(file.name))
            for flash, word in enumerate(["off", "on"]):
                cells = compare(launcher, [arguments.llama_bench, "-m", file.name, "-fa", str(flash)])
                print(f"| {name} | {word} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
