"""Writes GGUF files with the shapes of real models and weights of noise, which take as long to run."""

import math
import random
import struct
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Model:
    layers: int
    width: int
    hidden: int
    heads: int
    key_heads: int
    vocabulary: int
    weights: str


MODELS = {
    "135M-Q8_0": Model(30, 576, 1536, 9, 3, 49152, "Q8_0"),
    "1B-F16": Model(16, 2048, 8192, 32, 8, 32000, "F16"),
    "8B-Q4_K": Model(32, 4096, 14336, 32, 8, 128256, "Q4_K"),
}

# The format's number, and a block's weights, bytes and leading 16-bit scales.
TYPES = {"F32": (0, 1, 4, 0), "F16": (1, 1, 2, 0), "Q8_0": (8, 32, 34, 1), "Q4_K": (12, 256, 144, 2)}
ALIGNMENT = 32


def block(kind: str, noise: random.Random) -> bytes:
    _, _, size, scales = TYPES[kind]
    if kind == "F32":
        return struct.pack("<f", 1)
    if kind == "F16":
        return struct.pack("<e", noise.gauss(0, 0.02))
    # A second scale is that of the offsets, which have to cancel the mean of four bits or the sums overflow.
    return struct.pack("<2e", 1e-4, 7.5e-4)[: 2 * scales] + noise.randbytes(size - 2 * scales)


def tensors(model: Model) -> dict[str, tuple[int, ...]]:
    width, keys = model.width, model.width // model.heads * model.key_heads
    layer = {
        "attn_norm": (width,),
        "attn_q": (width, width),
        "attn_k": (width, keys),
        "attn_v": (width, keys),
        "attn_output": (width, width),
        "ffn_norm": (width,),
        "ffn_gate": (width, model.hidden),
        "ffn_up": (width, model.hidden),
        "ffn_down": (model.hidden, width),
    }
    inner = {f"blk.{index}.{name}": shape for index in range(model.layers) for name, shape in layer.items()}
    return {"token_embd": (width, model.vocabulary), "output_norm": (width,), **inner}


def text(value: str) -> bytes:
    return struct.pack("<Q", len(value)) + value.encode()


def setting(name: str, value: str | int | float) -> bytes:
    if isinstance(value, str):
        return text(name) + struct.pack("<I", 8) + text(value)
    return text(name) + (struct.pack("<II", 4, value) if isinstance(value, int) else struct.pack("<If", 6, value))


def write(model: Model, path: Path) -> None:
    settings: dict[str, str | int | float] = {
        "general.architecture": "llama",
        "tokenizer.ggml.model": "no_vocab",
        "llama.vocab_size": model.vocabulary,
        "llama.context_length": 8192,
        "llama.block_count": model.layers,
        "llama.embedding_length": model.width,
        "llama.feed_forward_length": model.hidden,
        "llama.attention.head_count": model.heads,
        "llama.attention.head_count_kv": model.key_heads,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
    }
    shapes, contents, offset = tensors(model), [], 0
    header = b"GGUF" + struct.pack("<IQQ", 3, len(shapes), len(settings))
    header += b"".join(setting(*it) for it in settings.items())
    for name, shape in shapes.items():
        kind = "F32" if len(shape) == 1 else model.weights
        number, weights, block_size, _ = TYPES[kind]
        header += text(f"{name}.weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, number, offset)
        size = math.prod(shape) // weights * block_size
        contents.append((kind, size))
        offset += size + -size % ALIGNMENT
    noise = random.Random(0)
    patterns = {kind: b"".join(block(kind, noise) for _ in range(10_007)) for kind in ("F32", model.weights)}
    with path.open("wb") as file:
        file.write(header)
        for kind, size in contents:
            file.write(bytes(-file.tell() % ALIGNMENT))
            file.write(memoryview(patterns[kind] * (size // len(patterns[kind]) + 1))[:size])
