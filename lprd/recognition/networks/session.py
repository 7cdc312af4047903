"""One network on onnxruntime, on the calling thread."""

from pathlib import Path

import numpy as np
import onnxruntime

from lprd.errors import LprdError
from lprd.recognition.models import check_version
from lprd.recognition.networks import geometry
from lprd.recognition.stages import Scene
from lprd.values import Floats

INPUT, OUTPUT = "patches", "outputs"


class Session:
    def __init__(self, path: Path, shape: tuple[int, int], outputs: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        # onnxruntime's errors share no narrower base class.
        except Exception as error:
            raise LprdError(f"{path}: not a usable model: {error}") from error
        check_version(path, self._session.get_modelmeta().custom_metadata_map.get("format_version"))
        given, taken = self._session.get_inputs()[0], self._session.get_outputs()[0]
        if (given.name, given.shape[1:], taken.name, taken.shape[-1]) != (INPUT, [1, *shape], OUTPUT, outputs):
            raise LprdError(f"{path}: not a usable model: it is some other network")
        self._shape = shape

    def look(self, scene: Scene, views: Floats) -> Floats:
        """The network's (views, steps, outputs) for quads in full-size pixels."""
        if scene.scale == 1:
            patches = geometry.cut(scene.luma, views, self._shape)
        else:
            # A large view holds as much detail in the reduced frame, and is far quicker to cut there.
            large = geometry.sizes(views)[:, 0] > 1.5 * scene.scale * self._shape[1]
            patches = np.empty((len(views), *self._shape), np.float32)
            patches[large] = geometry.cut(scene.search, views[large] / scene.scale, self._shape)
            patches[~large] = geometry.cut(scene.luma, views[~large], self._shape)
        outputs: Floats = self._session.run([OUTPUT], {INPUT: patches[:, None]})[0]
        return outputs
