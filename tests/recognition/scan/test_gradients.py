import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lprd._ext.run_scan import propose
from lprd.recognition.buffers import with_adjacent_pixels
from lprd.recognition.scan.gradients import Threshold, gradient_buffers
from lprd.recognition.scan.sizes import THRESHOLDS, WIDE, PlateSize


def plain_gradients(luma):
    rows = len(luma) // 2
    blended = (luma[: 2 * rows : 2].astype(int) + luma[1::2] + 1) // 2
    gradients = np.zeros_like(blended)
    gradients[:, 1:-1] = abs(blended[:, 2:] - blended[:, :-2])
    return gradients


def plain_limits(gradients, threshold):
    sampled = np.concatenate([row[number % 5 :: 5] for number, row in enumerate(gradients[::5])])
    otsu = int(cv2.threshold(sampled.astype(np.uint8), 0, 1, cv2.THRESH_OTSU)[0])
    blocks = np.pad(gradients, ((0, -len(gradients) % 4), (0, -gradients.shape[1] % 8)))
    limits = np.zeros(gradients.shape)
    for y in range(0, len(gradients), 4):
        for x in range(0, gradients.shape[1], 8):
            down, across = 4 * threshold.reach_y, 8 * threshold.reach_x
            mean = blocks[max(y - down, 0) : y + down + 4, max(x - across, 0) : x + across + 8].mean()
            limits[y : y + 4, x : x + 8] = mean * threshold.local_percent / 100
    return limits + threshold.floor + otsu * threshold.otsu_percent // 100


def unpacked(luma, *thresholds):
    gradients, maps = gradient_buffers(luma, len(thresholds))
    no_sizes, no_regions = np.empty((0, len(PlateSize._fields)), np.int32), np.empty((0, 4), np.float32)
    propose(with_adjacent_pixels(luma), gradients, np.array(thresholds, np.int32), maps, no_sizes, no_regions, 1)
    return np.unpackbits(maps.view(np.uint8), axis=2, bitorder="little").astype(bool)


@given(st.integers(2, 60), st.integers(1, 200), st.integers(0, 999))
def test_maps_match_a_plain_reference(height, width, seed):
    luma = cv2.blur(np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8), (2, 2))
    gradients = plain_gradients(luma)
    for threshold, marked in zip(THRESHOLDS, unpacked(luma, *THRESHOLDS), strict=True):
        margin = gradients - plain_limits(gradients, threshold)
        # A limit that is exactly whole may be rounded either way.
        clear = (abs(margin) > 1e-3) | (threshold.local_percent == 0)
        assert (marked[:, :width] == (margin > 0))[clear].all()
        assert not marked[:, width:].any()


def test_horizontal_edges_leave_no_mark():
    luma = np.repeat(np.arange(0, 240, 6, dtype=np.uint8)[:, None] * 7, 90, axis=1)
    assert not unpacked(luma, Threshold(0)).any()


def test_the_local_map_keeps_faint_strokes_that_otsu_loses():
    luma = np.full((80, 400), 100, np.uint8)
    luma[:, 0:100:6], luma[30:44, 300:360:6] = 255, 112
    otsu, local = unpacked(luma, Threshold(2, otsu_percent=100), WIDE)
    assert not otsu[:, 290:].any()
    assert local[15:22, 299:355:6].all()


def test_padded_turned_and_flipped_views_give_the_same_maps():
    luma = np.random.default_rng(0).integers(0, 256, (50, 130), np.uint8)
    for view in (luma[:, 3:100], luma.T, luma[::-1], luma[:, ::2]):
        assert np.array_equal(unpacked(view, *THRESHOLDS), unpacked(view.copy(), *THRESHOLDS))
