"""The shapes of the networks."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from lprd.recognition.attributes import state
from lprd.recognition.networks import locator, reader


class Shape(NamedTuple):
    channels: int
    kernel: tuple[int, int] = (3, 3)
    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int] = (1, 1)
    dilation: tuple[int, int] = (1, 1)
    residual: bool = False


def _along(channels: int, dilation: int) -> Shape:
    return Shape(channels, (1, 3), padding=(0, dilation), dilation=(1, dilation), residual=True)


class Layer(nn.Module):
    def __init__(self, inputs: int, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        fan_in = inputs * shape.kernel[0] * shape.kernel[1]
        # A matrix, as Muon needs, in the order that makes `kernel` channels-last without a copy.
        self.weight = nn.Parameter(torch.randn(shape.channels, fan_in) / fan_in**0.5)
        self.norm = nn.BatchNorm2d(shape.channels)
        nn.init.constant_(self.norm.weight, 0.4 if shape.residual else 1)

    def kernel(self) -> Tensor:
        return self.weight.view(self.shape.channels, *self.shape.kernel, -1).permute(0, 3, 1, 2)

    def forward(self, features: Tensor) -> Tensor:
        shape = self.shape
        mixed = nn.functional.conv2d(features, self.kernel(), None, shape.stride, shape.padding, shape.dilation)
        active = torch.relu_(self.norm(mixed))
        return features + active if shape.residual else active


class Network(nn.Module):
    """Takes (n, height, width) patches, or (n, height, width, channels) ones, to (n, steps, outputs)."""

    def __init__(self, shapes: Sequence[Shape], outputs: int, channels: int = 1) -> None:
        super().__init__()
        inputs = [channels, *(shape.channels for shape in shapes)]
        self.layers = [Layer(count, shape) for count, shape in zip(inputs, shapes, strict=False)]
        self.body = nn.Sequential(*self.layers)
        self.head = nn.Linear(inputs[-1], outputs)
        with torch.no_grad():
            self.head.weight *= 0.2

    def forward(self, patches: Tensor) -> Tensor:
        outputs: Tensor = self.head(self.features(patches))
        return outputs

    def features(self, patches: Tensor) -> Tensor:
        # Without hardware for it, bfloat16 is several times slower than float32.
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            features: Tensor = self.body(patches.reshape(*patches.shape[:3], -1).permute(0, 3, 1, 2))
        return features.permute(0, 2, 3, 1).flatten(1, 2).float()


def reader_network() -> Network:
    """Its outputs at each step: the alphabet's columns, and the logits `reader.PLATE_LOGIT` and `reader.STACKED`."""
    shapes = [
        Shape(32, (4, 4), (2, 2)),
        Shape(64, stride=(2, 2)),
        Shape(64, residual=True),
        Shape(96, stride=(2, 1)),
        Shape(96, residual=True),
        Shape(160, (4, 1), padding=(0, 0)),
        *(_along(160, dilation) for dilation in (1, 2, 4, 8, 1)),
    ]
    return Network(shapes, reader.OUTPUTS)


def quick_reader_network() -> Network:
    """The reader's outputs at a third of its cost, for the plates that are easy."""
    shapes = [
        Shape(16, (4, 4), (2, 2)),
        Shape(32, stride=(2, 2)),
        Shape(64, stride=(2, 1)),
        Shape(96, (4, 3), padding=(0, 1)),
        *(_along(96, dilation) for dilation in (1, 2, 4)),
    ]
    return Network(shapes, reader.OUTPUTS)


def locator_network() -> Network:
    """Its outputs: is it a plate, has it two rows, and the corners of the only, the upper and the lower row."""
    shapes = [
        Shape(16, (4, 4), (2, 2)),
        Shape(32, stride=(2, 2)),
        Shape(32, residual=True),
        Shape(64, stride=(2, 2)),
        Shape(64, residual=True),
        Shape(96, stride=(2, 2)),
        Shape(192, (2, 4), padding=(0, 0)),
        Shape(192, (1, 1), padding=(0, 0), residual=True),
    ]
    return Network(shapes, locator.OUTPUTS)


def coarse_detector_network(outputs: int = locator.OUTPUTS) -> Network:
    """The locator's outputs, roughly and at a third of its cost. With one output, it judges a text's surroundings."""
    shapes = [
        Shape(32, (4, 4), (4, 4), (0, 0)),
        Shape(48, stride=(2, 2)),
        Shape(48, residual=True),
        Shape(64, stride=(2, 2)),
        Shape(128, (2, 4), padding=(0, 0)),
    ]
    return Network(shapes, outputs)


def state_network() -> Network:
    """Its outputs at each step across a colour plate: a logit for each state, and one for any other design."""
    shapes = [
        Shape(32, (4, 4), (2, 2)),
        Shape(64, stride=(2, 2)),
        Shape(64, residual=True),
        Shape(96, stride=(2, 2)),
        Shape(96, residual=True),
        Shape(160, stride=(2, 2)),
        Shape(160, residual=True),
        Shape(320, (4, 1), padding=(0, 0)),
    ]
    return Network(shapes, state.OUTPUTS, channels=3)
