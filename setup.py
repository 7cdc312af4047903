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
# Cython's memoryview support, compiled once and not into every kernel: a small kernel builds three times as fast.
runtime = Extension("lprd._ext.runtime", ["lprd/_ext/runtime.c"], extra_compile_args=["-g0"])
# Cython does not see that a kernel depends on its own declarations, since they are not beside it.
for declarations in Path("lprd/_ext").glob("*.pxd"):
    generated = Path("build/ext", f"{declarations.stem}.c")
    if generated.exists() and generated.stat().st_mtime < declarations.stat().st_mtime:
        generated.unlink()
modules = cythonize(
    [runtime, *kernels],
    build_dir="build",
    include_path=["ext", "."],
    compiler_directives=DIRECTIVES,
    shared_utility_qualified_name=runtime.name,
)
setup(ext_modules=modules)
