"""Files that ship with the product."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parent
MANUAL = FOLDER.parent / "docs"
