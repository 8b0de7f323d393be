"""`make bench` runs every section; `make bench ONLY="exact_fit window"` runs some."""

import importlib
import os
import platform
import sys
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_info

from tests.benchmarks import tables  # noqa: F401  loads BLAS, so that it can be named

SECTIONS = ("exact_fit", "whole_job", "features", "wide", "window")

kernels = {library.get("architecture") for library in threadpool_info() if library["user_api"] == "blas"}
print(f"{platform.platform()}, {os.cpu_count()} cores, BLAS kernel {', '.join(map(str, kernels))}")
with tempfile.TemporaryDirectory() as folder:
    for name in sys.argv[1:] or SECTIONS:
        section = importlib.import_module(f"tests.benchmarks.{name}")
        print(f"\n{section.__doc__.splitlines()[0]}", flush=True)
        section.run(Path(folder))
