"""tinygrad trains a small convolutional network on CUDA to the losses that it reaches on its own CPU device."""

import numpy as np
from tinygrad import Context, Tensor, TinyJit, nn

STEPS = 20


def train(device: str) -> list[float]:
    """Learns which quarter of a noisy image is brighter than the rest."""
    random = np.random.default_rng(1)
    labels = random.integers(4, size=32, dtype=np.int32)
    images = random.normal(0, 0.5, (32, 1, 8, 8)) + np.kron(np.eye(4)[labels].reshape(32, 1, 2, 2), np.ones((4, 4)))
    layers = [nn.Conv2d(1, 4, 3), Tensor.tanh, Tensor.max_pool2d, lambda x: x.flatten(1), nn.Linear(36, 4)]
    weights = nn.state.get_parameters(layers)
    for weight in weights:
        weight.replace(Tensor(random.normal(0, 0.2, weight.shape).astype(np.float32), device=device).realize())
    optimizer = nn.optim.Adam(weights, lr=0.02)

    @TinyJit
    @Context(TRAINING=1)
    def step(images: Tensor, labels: Tensor) -> Tensor:
        optimizer.zero_grad()
        loss = images.sequential(layers).sparse_categorical_crossentropy(labels).backward()
        return loss.realize(*optimizer.schedule_step())

    batch = [Tensor(array, device=device).realize() for array in (images.astype(np.float32), labels)]
    return [step(*batch).item() for _ in range(STEPS)]


def test_training() -> None:
    losses = train("CUDA")
    assert losses[-1] < losses[0] / 10
    np.testing.assert_allclose(losses, train("CPU"), rtol=1e-4)
