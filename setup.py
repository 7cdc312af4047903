"""Builds each kernel in ext/ into lprd._ext."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math"]

kernels = [
    Extension(f"lprd._ext.{source.stem}", [str(source)], include_dirs=["ext"], extra_compile_args=FLAGS)
    for source in sorted(Path("ext").glob("*.pyx"))
]
setup(ext_modules=cythonize(kernels, build_dir="build", include_path=["ext"], compiler_directives=DIRECTIVES))
