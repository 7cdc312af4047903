import os
import random
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprd.pipeline.camera_pipeline import CameraPipeline
from lprd.pipeline.frame_queue import MAX_BATCH, MAX_UNFINISHED, MAX_WAITING, FrameQueue
from lprd.pipeline.motion_gate import Change, ChangeDetector
from lprd.pipeline.workers import WorkerPool
from lprd.util.cores import usable_cores
from lprd.util.internal_errors import InternalErrors
from tests.pipeline.fakes import FakeRecognizer, as_frames, driving, empty, picture
from tests.support import wait_until


def read(frame):
    return FakeRecognizer().read(frame.luma)


class Votes:
    """Stands for the voter: a plate is settled from its fourth read."""

    def __init__(self):
        self.seen, self.followed = [], []
        self.settled = True

    def add(self, frame, reads):
        self.seen.append((frame.index, sorted(read.text for read in reads)))
        self.settled = all(len(self.frames_of(read.text)) >= 4 for read in reads)

    def follow(self, frame):
        self.followed.append(frame.index)

    def frames_of(self, text):
        return [index for index, texts in self.seen if text in texts]

    def finish(self):
        pass


def run(pictures, read=read, workers=2, **options):
    with closing(WorkerPool(workers)) as pool:
        pipeline = CameraPipeline(pool, read, Votes(), InternalErrors(), live=False, **options)
        for frame in as_frames(pictures):
            pipeline.offer(frame)
        pipeline.finish()
    return pipeline


def unsteady(frame):
    time.sleep(random.random() * 0.003)
    return read(frame)


def overtaken(start, frames):
    """A car that stays in view, and a fast one that shows for a few frames."""
    return [
        picture(
            ("7ABC123", 12 * abs(index - 20), 40),
            *[("4KTR586", 8 + 60 * (index - start), 160)] * (0 <= index - start < frames),
        )
        for index in range(45)
    ]


def test_results_reach_the_voter_in_frame_order():
    pipeline = run(driving("7ABC123", 60, step=4), unsteady, workers=4, skipping=False)
    assert [index for index, _ in pipeline.selector.events.seen] == list(range(60))


def test_what_is_skipped_depends_neither_on_timing_nor_on_the_workers():
    pictures = overtaken(20, 4) + empty(20) + driving("6WMX947")
    first, *others = (run(pictures, unsteady, workers) for workers in (1, 2, 6))
    assert first.counts.settled > 5 and first.counts.unchanged > 10
    assert first.counts.processed == first.counts.captured == len(pictures)
    assert len(first.selector.events.followed) > first.counts.settled
    assert all(pipeline.selector.events.followed == first.selector.events.followed for pipeline in others)
    assert all(
        pipeline.selector.events.seen == first.selector.events.seen and pipeline.counts == first.counts
        for pipeline in others
    )


@pytest.mark.parametrize("start", [20, 21, 22])
def test_a_fast_car_beside_a_settled_one_loses_none_of_its_frames(start):
    pipeline = run(overtaken(start, 3))
    assert pipeline.counts.settled > 10
    assert pipeline.selector.events.frames_of("4KTR586") == [start, start + 1, start + 2]


def test_a_still_picture_is_read_five_times_a_second_and_a_car_at_once():
    pipeline = run(empty(62) + driving("7ABC123", 1))
    assert [index for index, _ in pipeline.selector.events.seen] == [*range(0, 61, 6), 62]


def test_a_new_plate_gets_every_frame_even_where_it_stands_still():
    pipeline = run(empty(7) + [picture(("7ABC123", 50, 50))] * 4 + empty(9))
    assert pipeline.selector.events.frames_of("7ABC123") == [7, 8, 9, 10]


def test_a_plate_that_lingers_without_a_sure_vote_is_read_less_often(monkeypatch):
    monkeypatch.setattr(Votes, "frames_of", lambda *_: [])
    seen = [index for index, _ in run([picture(("7ABC123", 50, 50))] * 60).selector.events.seen]
    assert seen[:6] == list(range(6)) and len(seen) < 18


def unchanged(pictures):
    detector = ChangeDetector()
    return [detector.classify(frame) is Change.UNCHANGED for frame in as_frames(pictures)]


@pytest.mark.parametrize("fps", [30, 60, 240])
def test_every_third_moving_frame_is_due_however_fast_they_come(fps):
    detector = ChangeDetector()
    changes = [detector.classify(frame) for frame in as_frames(driving("7ABC123", 9, step=24), fps=fps)]
    assert changes == [Change.DUE, Change.MOVEMENT, Change.MOVEMENT] * 3


def test_sensor_noise_is_no_change_but_the_smallest_dim_plate_is():
    rng = np.random.default_rng(1)
    noisy = [rng.normal(60, 5, (480, 640)).astype(np.uint8) for _ in range(4)]
    noisy[3][204:212, 300:330] += 30
    assert unchanged(noisy) == [False, True, True, False]


def test_swaying_is_no_change_until_it_adds_up_to_movement():
    assert unchanged([picture(("7ABC123", 48 + shift, 48)) for shift in (0, 4, 8, 12)]) == [False, True, True, False]


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (4, 1), (7, 300), (241, 323)])
def test_any_change_of_size_is_a_change(shape):
    assert unchanged([np.zeros(size, np.uint8) for size in ((480, 640), shape, shape)]) == [False, False, True]


def test_a_worker_that_raises_loses_one_frame_and_logs_no_plate(caplog):
    pictures = driving("7ABC123", 10)

    def faulty(frame):
        if frame.luma is pictures[1] or frame.luma is pictures[2]:
            raise ValueError(f"cannot read {read(frame)[0].text}")
        return read(frame)

    pipeline = run(pictures, faulty, workers=1, skipping=False)
    assert pipeline.selector.events.frames_of("7ABC123") == [0, *range(3, 10)]
    assert pipeline.counts.failed == 2 and pipeline.selector.failing_since is None
    assert caplog.text.count("ValueError at") == 1 and "7ABC123" not in caplog.text


def test_under_overload_cameras_share_the_loss_and_keep_their_newest_frames():
    permits, done = threading.Semaphore(0), []

    def slow(frame):
        permits.acquire()
        done.append(frame)
        return []

    with closing(WorkerPool(1)) as pool:
        pipelines = [CameraPipeline(pool, slow, Votes(), InternalErrors(), live=True, skipping=False) for _ in range(3)]
        # For each frame that the worker can read, the cameras send 1, 1 and 4.
        streams = [iter(as_frames(empty(rate * 90))) for rate in (1, 1, 4)]
        for turn in range(90):
            for pipeline, stream, rate in zip(pipelines, streams, (1, 1, 4), strict=True):
                for _ in range(rate):
                    pipeline.offer(next(stream))
            permits.release()
            while len(done) <= turn:
                time.sleep(0.001)
        permits.release(100)
        for pipeline in pipelines:
            pipeline.finish()
    reads = [pipeline.counts.read for pipeline in pipelines]
    assert max(reads) - min(reads) <= 2
    for pipeline in pipelines:
        captured = pipeline.counts.captured
        assert pipeline.counts.read + pipeline.queue.dropped == captured
        assert [index for index, _ in pipeline.selector.events.seen][-3:] == list(range(captured - 3, captured))


def test_under_overload_still_frames_make_way_for_those_of_a_car():
    release = threading.Event()
    with closing(WorkerPool(1)) as pool:
        pool.queue_turn(release.wait)
        pipeline = CameraPipeline(pool, read, Votes(), InternalErrors(), live=True)
        # The burst after a hiccup: it all arrives within one frame's time.
        for frame in as_frames(empty(3) + driving("7ABC123", 3) + empty(20), fps=1000):
            pipeline.offer(frame)
        release.set()
        pipeline.finish()
    assert pipeline.selector.events.frames_of("7ABC123") == [3, 4, 5]


def test_a_stuck_worker_holds_up_one_camera_with_bounded_memory():
    release, pictures = threading.Event(), driving("7ABC123", 200, step=1)

    def sticking(frame):
        if frame.luma is pictures[0]:
            release.wait()
        return []

    with closing(WorkerPool(2)) as pool:
        stuck, other = (
            CameraPipeline(pool, work, Votes(), InternalErrors(), live=True, skipping=False)
            for work in (sticking, read)
        )
        first, *rest = as_frames(pictures)
        stuck.offer(first)
        wait_until(lambda: pool.longest_turn() > 0.05)
        for frame in rest:
            stuck.offer(frame)
            time.sleep(0.0005)
        assert stuck.queue.dropped >= len(pictures) - MAX_UNFINISHED
        for frame in as_frames(empty(MAX_WAITING)):
            other.offer(frame)
        wait_until(lambda: other.counts.read == MAX_WAITING)
        release.set()
        wait_until(lambda: pool.longest_turn() == 0)


def test_the_pool_can_be_resized():
    def workers():
        return sum(thread.name == "worker" for thread in threading.enumerate())

    others = workers()
    with closing(WorkerPool(3)) as pool:
        pool.resize(1)
        wait_until(lambda: workers() == others + 1)
        pool.resize(2)
        assert workers() == others + 2
    assert workers() == others


def test_workers_do_not_preempt_each_other_and_leave_their_caller_as_it_was():
    policies, before = [], os.sched_getscheduler(0)
    with closing(WorkerPool(1)) as pool:
        pool.queue_turn(lambda: policies.append(os.sched_getscheduler(0)))
    assert policies == [os.SCHED_BATCH] and os.sched_getscheduler(0) == before


@given(st.lists(st.sampled_from(["urgent", "may wait", "work"]), max_size=80))
def test_batches_hold_each_frame_that_was_not_dropped_and_no_urgent_one_waits(steps):
    turns, taken = [], []
    queue = FrameQueue(lambda: turns.append(1), lambda frame: frame % 2, live=True)

    def work():
        turns.pop()
        _, batch = queue.take()
        assert 0 < len(batch) <= MAX_BATCH
        taken.extend(batch)
        queue.finished(len(batch))

    for number, step in enumerate(steps):
        if step != "work":
            queue.put(number, may_wait=step == "may wait")
        elif turns:
            work()
        assert len(turns) == 1 or not (turns or any(steps[frame] == "urgent" for frame, _ in queue._waiting))
    while queue.flush():
        work()
    assert taken == sorted(set(taken)) and len(taken) + queue.dropped == len(steps) - steps.count("work")


def test_no_urgent_frame_is_left_waiting_when_later_ones_are_dropped():
    turns, taken = [], []
    queue = FrameQueue(lambda: turns.append(1), lambda frame: frame >= MAX_WAITING, live=True)
    for frame in range(MAX_WAITING + 2):
        queue.put(frame, may_wait=frame >= MAX_WAITING)
    while turns and turns.pop():
        taken += queue.take()[1]
    assert taken == list(range(MAX_WAITING))


def test_with_time_to_spare_no_live_frame_waits_for_the_next():
    with closing(WorkerPool(1)) as pool:
        pool.has_time_to_spare = lambda: True
        pipeline = CameraPipeline(pool, read, Votes(), InternalErrors(), live=True)
        for frame in as_frames(empty(2) + driving("7ABC123", 2, step=24)):
            pipeline.offer(frame)
            wait_until(lambda: pipeline.counts.processed == pipeline.counts.captured)


def test_a_camera_that_falls_silent_still_has_its_last_frames_read(monkeypatch):
    monkeypatch.setattr(Votes, "advance", lambda *_: None, raising=False)
    with closing(WorkerPool(1)) as pool:
        monkeypatch.setattr(pool, "has_time_to_spare", lambda: False)
        pipeline = CameraPipeline(pool, read, Votes(), InternalErrors(), live=True)
        for frame in as_frames(empty(1) + driving("7ABC123", 2, step=24)):
            pipeline.offer(frame)
        wait_until(lambda: pipeline.notice_silence() or pipeline.selector.events.frames_of("7ABC123") == [1, 2])


def test_a_pool_has_no_time_to_spare_while_a_camera_waits():
    release = threading.Event()
    with closing(WorkerPool(1)) as pool:
        assert pool.has_time_to_spare()
        pool.queue_turn(release.wait)
        assert pool.has_time_to_spare()
        wait_until(pool.longest_turn)
        pool.queue_turn(release.wait)
        assert not pool.has_time_to_spare()
        release.set()
        wait_until(pool.has_time_to_spare)


def test_a_pool_has_no_time_to_spare_just_after_the_cores_were_busy(monkeypatch):
    clock = SimpleNamespace(now=0, spent=0, monotonic=lambda: clock.now, process_time=lambda: clock.spent)
    monkeypatch.setattr("lprd.pipeline.workers.time", clock)
    with closing(WorkerPool(1)) as pool:
        for load, spare in ((0.3, True), (0.8, False), (0.5, True)):
            clock.now, clock.spent = clock.now + 1, clock.spent + load * usable_cores()
            assert pool.has_time_to_spare() is spare


def test_closing_frees_a_files_reader_from_a_stuck_worker():
    queue = FrameQueue(lambda: None, lambda _: False, live=False)
    reader = threading.Thread(target=lambda: [queue.put(frame) for frame in range(3 * MAX_UNFINISHED)], daemon=True)
    reader.start()
    wait_until(lambda: queue._unfinished == MAX_UNFINISHED)
    queue.close(time.monotonic())
    wait_until(lambda: not reader.is_alive(), "the reader to return")
