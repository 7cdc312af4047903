"""Renders the demo's clip, its hotlist and a still of it."""

from pathlib import Path

from lprd.training.passes.demo import write_demo

if __name__ == "__main__":
    write_demo(Path(__file__).parent.parent / "lprd" / "data" / "demo")
