"""`lprd scan`."""

import logging
import os
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lprd.cli.options import DEFAULT_CONFIG, CsvOption, JsonOption, ModelsOption, PicturesOption, at_most_one
from lprd.cli.output import for_each, print_lines, report_error
from lprd.cli.state import state_dir_of
from lprd.errors import LprdError
from lprd.util.throttle import freeze_long_lived_objects

if TYPE_CHECKING:
    from lprd.config.cameras import CameraSettings
    from lprd.config.root import Config


def command(
    sources: Annotated[list[Path], typer.Argument(metavar="VIDEO_OR_FOLDER...", show_default=False)],
    hotlists: Annotated[
        list[Path] | None, typer.Option("--hotlist", metavar="FILE", help="Match against this list. May be repeated.")
    ] = None,
    as_json: JsonOption = False,
    as_csv: CsvOption = False,
    pictures: PicturesOption = None,
    annotate: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Write the video with its plates boxed: an .mp4 or .mkv file, or a folder."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="When filming began, such as '2026-05-01 14:30'. Default: as the file says."),
    ] = None,
    rotate: Annotated[int | None, typer.Option(metavar="DEGREES", help="90, 180 or 270, clockwise.")] = None,
    config_path: Annotated[
        Path | None,
        typer.Option(
            "--config", "-c", metavar="FILE", help="Read as this config's camera does: regions, masks, engine."
        ),
    ] = None,
    camera_name: Annotated[
        str | None, typer.Option("--camera", metavar="NAME", help="Which of the config's cameras filmed it.")
    ] = None,
    to_history: Annotated[
        bool, typer.Option("--import", help="Add the passes to the unit's history, marked as recorded.")
    ] = False,
    engine: Annotated[str | None, typer.Option(metavar="NAME", help="default, wang-lee or negri.")] = None,
    region: Annotated[
        str | None, typer.Option(metavar="CODE", help="Whose plate formats to expect: auto, or us, eu, br, tw...")
    ] = None,
    models: ModelsOption = None,
    workers: Annotated[int | None, typer.Option(min=1, max=64, help="Threads that read. Default: one a core.")] = None,
    every_frame: Annotated[
        bool, typer.Option("--every-frame", help="Also search the frames that seem to show nothing new.")
    ] = False,
) -> None:
    """List the vehicles that pass in videos, or in every video of a folder.

    No frame is dropped, and the result is the same each time. A file that cannot be read is named, the rest are done,
    and the status is 1.
    """
    from lprd.cli.video_scanner import VideoScanner
    from lprd.daemon.annotated_video import annotation_targets
    from lprd.daemon.scan import ScanSettings
    from lprd.daemon.supervisor import logging_to_stderr
    from lprd.pipeline.workers import WorkerPool
    from lprd.recognition.area import SearchArea
    from lprd.recognition.recognizer import Recognizer

    at_most_one({"--json": as_json, "--csv": as_csv})
    if rotate not in (None, 0, 90, 180, 270):
        raise LprdError("--rotate must be 0, 90, 180 or 270")
    videos, unusable = _named_videos(sources)
    for error in unusable:
        report_error(error)
    began = _start(start, len(videos))
    targets = annotation_targets([path for path, _ in videos], annotate) if annotate else {}
    config = _load(config_path or DEFAULT_CONFIG) if config_path or to_history or camera_name else None
    # The unit's cameras say nothing about a phone's video that is only being imported.
    camera = _camera(config, camera_name) if config and (camera_name or not to_history) else None
    degrees = (camera.rotate if camera else 0) if rotate is None else rotate
    options = config.recognizer_options() if config else {}
    options |= {name: value for name, value in {"engine": engine, "region": region, "models": models}.items() if value}

    with logging_to_stderr(logging.WARNING), closing(WorkerPool(workers)) as pool, ExitStack() as at_the_end:
        recognizer = Recognizer(**options)
        settings = ScanSettings(recognizer, skipping=not every_frame, pictures=bool(pictures or to_history))
        if config:
            settings = replace(
                settings, unit=config.unit, voting=config.voting, area=SearchArea.of(camera) if camera else None
            )
        if hotlists:
            from lprd.hotlist.oneshot import load_matcher

            settings = replace(settings, match=load_matcher(hotlists, config.matching if config else None).match)
        import_pass = None
        if config and to_history:
            from lprd.daemon.foreground import import_inbox
            from lprd.daemon.inbox import add_to_inbox

            at_the_end.callback(import_inbox, config)
            import_pass = partial(add_to_inbox, config.state_dir)
        if as_csv:
            from lprd.store.export import recording_csv_header

            print_lines([recording_csv_header()])
        scanner = VideoScanner(
            settings=settings,
            pool=pool,
            start=began,
            rotate=degrees,
            form="json" if as_json else "csv" if as_csv else "text",
            counts_hits=bool(hotlists),
            pictures=pictures,
            annotated_copies=targets,
            import_pass=import_pass,
        )
        freeze_long_lived_objects()
        for_each(videos, lambda video: scanner.scan(video[0], camera_name or video[1]))
    if unusable:
        raise typer.Exit(1)


def _named_videos(sources: list[Path]) -> tuple[list[tuple[Path, str]], list[LprdError]]:
    """Each with the name that its passes carry as their camera, and what is wrong with any folders."""
    from lprd.capture.recordings import videos_in

    videos: list[tuple[Path, str]] = []
    unusable: list[LprdError] = []
    for source in sources:
        errors: list[LprdError] = []
        if not os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises without permission)
            videos.append((source, source.name))
        elif found := [(path, str(path.relative_to(source))) for path in videos_in(source, errors.append)]:
            videos += found
        elif not errors:
            errors.append(LprdError(f"{source}: this folder holds no video"))
        unusable += errors
    return videos, unusable


def _start(text: str | None, videos: int) -> datetime | None:
    if text is None:
        return None
    if videos > 1:
        raise LprdError(f"--start is the time of one video, and there are {videos}")
    try:
        return datetime.fromisoformat(text.strip()).astimezone()
    except (ValueError, OverflowError):
        raise LprdError(
            f"--start {text}: expected '2026-05-01 14:30' (local time), or an ISO time with its offset"
        ) from None


def _load(path: Path) -> "Config":
    from lprd.config.loader import load_config

    # The service's default is not this user's.
    return load_config(path).model_copy(update={"state_dir": state_dir_of(path)})


def _camera(config: "Config", name: str | None) -> "CameraSettings":
    cameras = [camera for camera in config.cameras if name in (None, camera.name)]
    if len(cameras) != 1:
        raise LprdError(f"--camera must be one of the config's: {', '.join(camera.name for camera in config.cameras)}")
    return cameras[0]
