"""Writes a network as an 8-bit ONNX model, with its full weights beside it for fine-tuning."""

import logging
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization

from lprd.errors import LprdError
from lprd.recognition.models import FORMAT_VERSION, Models, save_arrays
from lprd.recognition.networks import reader
from lprd.recognition.networks.session import INPUT, OUTPUT
from lprd.training.networks.layers import Network
from lprd.values import Floats


def _weights_name(model: str) -> str:
    return f"{Path(model).stem}-weights.npz"


def load_weights(network: Network, models: Models, model: str) -> Network:
    arrays = models.arrays(_weights_name(model), network.state_dict())
    if model == reader.MODEL and len(arrays["head.bias"]) == reader.STACKED:
        # From before stacked characters were marked: it starts out marking none.
        arrays["head.weight"] = np.pad(arrays["head.weight"], ((0, 1), (0, 0)))
        arrays["head.bias"] = np.pad(arrays["head.bias"], (0, 1), constant_values=-3)
    try:
        network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    except RuntimeError as error:
        raise LprdError(f"{models.path(_weights_name(model))}: its weights are for some other network") from error
    return network.eval()


def export(network: Network, path: Path, patches: Floats, *, softmax: int = 0, trainable: bool = True) -> None:
    """`patches` are typical inputs, from which the range of each layer is measured.

    The first `softmax` outputs become probabilities. Only a `trainable` model gets its full weights.
    """
    if trainable:
        weights = {name: each.half() if each.dim() == 2 else each for name, each in network.state_dict().items()}
        save_arrays(path.with_name(_weights_name(path.name)), {name: each.numpy() for name, each in weights.items()})
    # The quantiser advises, through the root logger, a step that these plain graphs do not need.
    logging.getLogger().addFilter(_is_not_advice)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "float.onnx")
        onnx.save(_graph(network, patches.shape[1:], softmax), source)
        quantization.quantize_static(
            source,
            path,
            _Batches(patches),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Add", "Reshape", "Transpose"],
            nodes_to_exclude=["bias"],
            per_channel=True,
            # Seven-bit weights cannot overflow the 16-bit sums of processors without VNNI.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
        )


def _is_not_advice(record: logging.LogRecord) -> bool:
    return "pre-processing" not in str(record.msg)


class _Batches:
    def __init__(self, patches: Floats) -> None:
        rows = patches.reshape(*patches.shape[:2], -1)
        self._batches: Iterator[Floats] = iter(np.array_split(rows[:, None], max(len(patches) // 8, 1)))

    def get_next(self) -> dict[str, Floats] | None:
        return None if (batch := next(self._batches, None)) is None else {INPUT: batch}


@torch.no_grad()
def _graph(network: Network, shape: tuple[int, ...], softmax: int) -> onnx.ModelProto:
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def constant(tensor: torch.Tensor) -> str:
        constants.append(numpy_helper.from_array(tensor.contiguous().numpy(), f"constant{len(constants)}"))
        return constants[-1].name

    def node(kind: str, *inputs: str, name: str = "", **attributes: object) -> str:
        name = name or f"{kind}{len(nodes)}"
        nodes.append(helper.make_node(kind, inputs, [name], name))
        nodes[-1].attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        return name

    def reshaped(name: str, *sides: int) -> str:
        return node("Reshape", name, constant(torch.tensor([0, *sides])))

    # Colour patches arrive as grey ones do, with each pixel's channels side by side in its row.
    features = node("Transpose", reshaped(INPUT, *shape), perm=(0, 3, 1, 2)) if shape[2:] else INPUT
    for layer in network.layers:
        norm = layer.norm.state_dict()
        gain = norm["weight"] / (norm["running_var"] + layer.norm.eps).sqrt()
        kernel, bias = layer.kernel() * gain[:, None, None, None], norm["bias"] - gain * norm["running_mean"]
        spacing = {"strides": layer.shape.stride, "pads": layer.shape.padding * 2, "dilations": layer.shape.dilation}
        if features == INPUT:
            # onnxruntime is slow on one channel, so four neighbouring pixels are passed off as four channels.
            stride, padding = layer.shape.stride[0], layer.shape.padding[0]
            grouped = node("Transpose", reshaped(INPUT, shape[0], shape[1] // 4, 4), perm=(0, 3, 1, 2))
            weights = constant(_for_groups_of_four(kernel, stride, padding)), constant(bias.repeat(4 // stride))
            active = node("Relu", node("Conv", grouped, *weights, strides=(stride, 1), pads=(padding,) * 4))
            pixels = reshaped(node("Transpose", active, perm=(0, 2, 3, 1)), shape[0] // stride, -1, len(bias))
            active = node("Transpose", pixels, perm=(0, 3, 1, 2))
        else:
            active = node("Relu", node("Conv", features, constant(kernel), constant(bias), name="", **spacing))
        features = node("Add", features, active) if layer.shape.residual else active
    # The head stays in floating point: corners and probabilities need more than 256 levels.
    steps = node("Squeeze", node("Transpose", features, perm=(0, 2, 3, 1)), constant(torch.tensor([1])))
    outputs = node(
        "Add", node("MatMul", steps, constant(network.head.weight.T)), constant(network.head.bias), name="bias"
    )
    if softmax:
        columns, rest = (
            node("Slice", outputs, *(constant(torch.tensor([value])) for value in (start, end, 2)))
            for start, end in ((0, softmax), (softmax, network.head.out_features))
        )
        outputs = node("Concat", node("Softmax", columns), rest, axis=2)
    node("Identity", outputs, name=OUTPUT)

    given = helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, ["batch", 1, shape[0], math.prod(shape[1:])])
    taken = helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["batch", "steps", network.head.out_features])
    graph = helper.make_graph(nodes, "lprd", [given], [taken], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"format_version": str(FORMAT_VERSION)})
    return model


def _for_groups_of_four(kernel: torch.Tensor, stride: int, padding: int) -> torch.Tensor:
    """A 4x4 kernel on one channel, as one that takes groups of four pixels and gives all of a group's outputs."""
    groups = 1 + 2 * padding
    shifts = range(3 * padding, 3 * padding + 4, stride)
    wide = torch.cat([torch.nn.functional.pad(kernel[:, 0], (shift, 4 * groups - 4 - shift)) for shift in shifts])
    return wide.view(-1, 4, groups, 4).permute(0, 3, 1, 2)
