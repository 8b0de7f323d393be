"""Logit Lab's entry point. It hands over to the command line or the window."""

import gc
import os
import sys
from pathlib import Path

COMMANDS = ("inspect", "fit", "predict", "report", "-h", "--help", "--version")
COLLECTION_THRESHOLD = 50_000


def main() -> int:
    # Installed, this file sits in a package with `gui` and `engine`, whose plain names would collide in site-packages.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    words = sys.argv[1:]
    # Several files dropped on the launcher open the first.
    has_other_words = len(words) > 1 and not all(map(os.path.isfile, words))
    # Imports make many objects and no garbage, so searching them for cycles only wastes time.
    gc.disable()
    if words and (words[0] in COMMANDS or has_other_words or words[0].startswith("--")):
        from engine.cli import run

        gc.freeze()
        gc.set_threshold(COLLECTION_THRESHOLD)
        gc.enable()

        return run(words, _write_report)
    from gui.app import launch

    return launch(words[0] if words else None)


def _write_report(project: Path, output: Path) -> None:
    from gui.report import report_on_project

    report_on_project(project, output)


if __name__ == "__main__":
    sys.exit(main())
