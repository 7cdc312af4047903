"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CONFIG = Path("/etc/lprd/lprd.yaml")

ConfigOption = Annotated[Path, typer.Option("--config", "-c", metavar="FILE", help="The config file.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON lines on standard output.")]
EngineOption = Annotated[str, typer.Option("--engine", metavar="NAME", help="default, wang-lee or negri.")]
RegionOption = Annotated[
    str, typer.Option("--region", metavar="CODE", help="Whose plate formats to expect: auto, or us, eu, br, tw...")
]
ModelsOption = Annotated[
    Path | None, typer.Option("--models", metavar="FOLDER", help="A model folder that `lprd train` wrote.")
]
