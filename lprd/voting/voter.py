"""One camera's voter: reads in, one vote for each vehicle pass out."""

import itertools
from collections.abc import Sequence

from lprd._ext.cells import thumbnail
from lprd.config.voting import VotingSettings
from lprd.recognition.check import is_distant
from lprd.recognition.formats import PlateFormats
from lprd.recognition.fusion.reader import FusedReader
from lprd.values import Frame, PlateRead
from lprd.voting import duplicates, reporting, scene_cuts
from lprd.voting.assignment import MAX_GAP_SECONDS, assign
from lprd.voting.calibration import Calibration
from lprd.voting.evidence import Evidence
from lprd.voting.follower import Follower
from lprd.voting.observation import Observation
from lprd.voting.tally import weight_of
from lprd.voting.track import Announced, Track
from lprd.voting.vote import Reason, Sighting, Vote

MAX_READS = 16
MAX_OPEN = 32
# Plates that are looked for by their pixels in one frame.
MAX_FOLLOWED = 8
MAX_REMEMBERED = 128
# Frames are large: of the passes that have gone, only the latest few keep theirs.
KEPT_PICTURES = 4
# How long a track that resembles an earlier pass has to prove itself another, as a multiple of `stood_after`.
DOUBT_TIMEOUT_FACTOR = 2


class Voter:
    """Not thread-safe. It knows no clock but Frame.time, so the same frames always give the same votes."""

    def __init__(
        self,
        formats: PlateFormats,
        settings: VotingSettings | None = None,
        calibration: Calibration | None = None,
        *,
        fused_reader: FusedReader | None = None,
    ) -> None:
        """Without a `fused_reader` it votes on the reads that it is given, and follows no plate by its pixels."""
        self._fused_reader = fused_reader
        self._formats = formats
        self._settings = settings or VotingSettings()
        self._calibration = calibration or Calibration()
        self._open: list[Track] = []
        self._gone: list[Track] = []
        self._keys = itertools.count(1)
        self._numbers = itertools.count(1)
        self._time = 0.0
        self._scene = 0
        self._thumbnail: bytes | None = None

    @property
    def settled(self) -> bool:
        """Whether frames may be skipped, down to five a second. True when no plate is in view."""
        recent = (track for track in self._open if self._time - track.motion.time <= MAX_GAP_SECONDS)
        return all(reporting.is_settled(track, self._settings) for track in recent)

    def in_view(self) -> list[Sighting]:
        return [
            Sighting(
                track.announced.key if track.announced else 0,
                track.motion.box,
                reporting.shown_text(track, self._settings),
                track.confidence,
                track.number,
            )
            for track in self._open
            if track.motion.time >= self._time and (track.announced or not reporting.is_overlay(track))
        ]

    def remembers(self, key: int) -> bool:
        """False once no further vote can carry this key."""
        return any(track.announced and track.announced.key == key for track in self._open + self._gone)

    def add(self, frame: Frame, reads: Sequence[PlateRead]) -> list[Vote]:
        """Takes every frame that was read, in order, with all its reads: unsure ones count too."""
        votes = self.advance(frame.time)
        self._time = frame.time
        if not reads and not self._open:
            self._thumbnail = None
            return votes
        self._notice_cut(frame)
        seen = self._assign(frame, reads)
        for track in self._seek(frame, seen):
            seen.append(track)
            if not is_distant(track.motion.box):
                track.evidence.add_miss()
        for track in self._open:
            track.fuse()
            track.first_interval = track.first_interval or frame.time - track.motion.first_time
            if not (track.announced or track.overlay.moved):
                track.overlay.update(frame, track.motion.box)
        for track in seen:
            if track in self._open and reporting.reason_in_view(track, frame.time, self._settings):
                votes += self._report(track)
        while len(self._open) > MAX_OPEN:
            stalest = min(self._open, key=lambda track: (track.motion.time, track.frames))
            if stalest.frames == 1 and stalest.confidence < self._settings.sure_confidence:
                # It could give no event.
                self._open.remove(stalest)
            else:
                # In such a crowd, comparing each single read with every other track would cost most of a frame.
                votes += self._close(stalest, same_text_only=stalest.frames == 1)
        self._keep(frame)
        return votes

    def follow(self, frame: Frame) -> None:
        """Takes, in its turn, a frame that was not searched. Unsure plates still gain from its pixels."""
        self._seek(frame, [])

    def advance(self, time: float) -> list[Vote]:
        """Closes the passes that have timed out, without a frame."""
        votes = []
        while lost := [track for track in self._open if duplicates.is_lost(track, time, self._settings)]:
            votes += self._close(lost[0])
        # The oldest is checked alone, since this runs for every frame; the others wait for the next pass to close.
        if self._gone and (votes or self._expired(self._gone[0], time)):
            self._gone = [track for track in self._gone if not self._expired(track, time)]
        return votes

    def finish(self) -> list[Vote]:
        votes = []
        while self._open:
            votes += self._close(self._open[0])
        self._gone.clear()
        return votes

    def _expired(self, track: Track, time: float) -> bool:
        # A piece that begins just in time needs a while to be recognised.
        grace = DOUBT_TIMEOUT_FACTOR * self._settings.stood_after + self._settings.lost_after
        return time - track.motion.time > duplicates.memory_of(track, self._settings) + grace

    def _keep(self, frame: Frame) -> None:
        copy = None
        for track in self._open:
            if track.best_frame and track.best_frame.frame is frame:
                copy = copy or frame.copied()
                track.best_frame = track.best_frame._replace(frame=copy)

    def _notice_cut(self, frame: Frame) -> None:
        before, self._thumbnail = self._thumbnail, thumbnail(frame.luma)
        self._scene += before is not None and scene_cuts.is_cut(before, self._thumbnail)

    def _seek(self, frame: Frame, seen: list[Track]) -> list[Track]:
        """Looks for the unsure plates that are not among those seen, and returns those that it finds."""
        missing = [
            track
            for track in self._open
            if track.scene == self._scene
            and 0 < frame.time - track.motion.time <= MAX_GAP_SECONDS
            and track.wants_frames
        ]
        taken, found = [track.motion.box for track in seen], []
        for track in sorted(missing, key=lambda track: -track.evidence.plateness)[:MAX_FOLLOWED]:
            if box := track.seek(frame, taken):
                taken.append(box)
                found.append(track)
        return found

    def _assign(self, frame: Frame, reads: Sequence[PlateRead]) -> list[Track]:
        """Gives each read to a track, new if need be, and returns those tracks."""
        if len(reads) > MAX_READS:
            reads = sorted(reads, key=weight_of)[-MAX_READS:]
        observations = [Observation(frame, read) for read in reads]
        tracks = []
        for track, seen, smoothly in assign(self._open, observations, self._scene):
            track.add(seen, self._scene, smoothly=smoothly)
            observations.remove(seen)
            tracks.append(track)
        fresh = [self._new_track(seen) for seen in observations if seen.promising]
        self._open += fresh
        tracks += fresh
        for one, other in itertools.permutations(tracks, 2):
            if other not in one.beside and one.motion.apart_from(other.motion):
                one.beside.add(other)
        return tracks

    def _new_track(self, seen: Observation) -> Track:
        follower = Follower(self._fused_reader) if self._fused_reader else None
        return Track(next(self._numbers), seen, self._scene, Evidence(seen, self._formats, self._calibration), follower)

    def _report(self, track: Track) -> list[Vote]:
        votes: list[Vote] = []
        if duplicate := duplicates.find_duplicate(track, self._open + self._gone, self._settings):
            may_wait = self._time - track.motion.first_time < DOUBT_TIMEOUT_FACTOR * self._settings.stood_after
            if duplicate.in_doubt and may_wait and not track.announced:
                return []
            track, votes = self._join(track, duplicate.track)
        reason = reporting.reason_in_view(track, self._time, self._settings)
        if reason and (track.announced or not duplicates.is_second_copy(track)):
            votes.append(self._announce(track, reason))
        return votes

    def _close(self, track: Track, *, same_text_only: bool = False) -> list[Vote]:
        track.fuse(last=True)
        if not track.announced and reporting.is_overlay(track):
            self._open.remove(track)
            return []
        # A newer plate that is still in view may yet prove to be another. If not, it finds this one in its turn.
        others = [other for other in self._open if other.announced or other.motion.time <= track.motion.time]
        others = (others if track.announced else self._open) + self._gone
        if same_text_only:
            others = [other for other in others if other.text == track.text]
        if duplicate := duplicates.find_duplicate(track, others, self._settings):
            # The joined track is closed in its turn, unless its other piece is still in view.
            return self._join(track, duplicate.track)[1]
        self._open.remove(track)
        real = track.announced or (reporting.is_plate(track, self._settings) and not duplicates.is_second_copy(track))
        votes = [self._announce(track, "gone")] if real else []
        self._remember(track)
        return votes

    def _remember(self, track: Track) -> None:
        self._gone.append(track)
        pictured = [gone for gone in self._gone if gone.best_frame]
        if len(pictured) > KEPT_PICTURES:
            min(pictured, key=lambda gone: gone.announced is not None).best_frame = None
        if len(self._gone) > MAX_REMEMBERED:
            self._gone.remove(min(self._gone, key=lambda gone: (gone.announced is not None, gone.motion.standing)))

    def _join(self, track: Track, duplicate: Track) -> tuple[Track, list[Vote]]:
        """The piece that was announced first lives on; the other's votes, if any, are withdrawn."""
        kept, piece = sorted(
            (duplicate, track), key=lambda each: each.announced.key if each.announced else float("inf")
        )
        kept.absorb(piece)
        piece.best_frame = piece.best_frame or kept.best_frame
        self._open = [each for each in self._open if each is not track and each is not duplicate] + [kept]
        self._gone = [each for each in self._gone if each is not duplicate]
        return kept, [reporting.vote_of(piece, "withdrawn", self._settings)] if piece.announced else []

    def _announce(self, track: Track, reason: Reason) -> Vote:
        announced = track.announced = track.announced or Announced(next(self._keys))
        vote = reporting.vote_of(track, reason, self._settings)
        announced.text, announced.time = track.text if vote.text else "", self._time
        announced.sure |= reason == "sure"
        announced.stood |= reason == "stood"
        announced.departures += reason == "gone"
        announced.changes += reason == "changed"
        return vote
