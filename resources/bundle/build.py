"""Builds dist/logitlab-<version>-<system>/ and an archive of it."""

import ast
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from engine import __version__
from resources import FOLDER

ROOT, HERE = FOLDER.parent, FOLDER / "bundle"
BUILD, DIST = ROOT / "build", ROOT / "dist"
BUNDLE = DIST / f"logitlab-{__version__}-{platform.system()}-{platform.machine()}".lower()
ICON = FOLDER / "icons" / "logitlab.svg"
SYSTEM_LICENCES = Path("/usr/share/common-licenses")
QT_NOTICE = (
    "Qt and PySide6 are used under the GNU Lesser General Public License, version 3. They are unmodified shared "
    "libraries in _internal/PySide6, which you may replace. Their source is published by The Qt Company at qt.io.\n"
)


def build() -> Path:
    BUILD.mkdir(exist_ok=True)
    shutil.rmtree(BUNDLE, ignore_errors=True)
    if sys.platform == "win32":
        from PySide6.QtGui import QImage

        QImage(str(ICON)).scaledToWidth(64).save(str(BUILD / "logitlab.ico"))
    places = ["--workpath", str(BUILD), "--distpath", str(DIST)]
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "-y", "--log-level", "WARN", *places, str(HERE / "logitlab.spec")],
        check=True,
    )
    (DIST / "logitlab").rename(BUNDLE)
    desktop = [HERE / "logitlab.desktop", HERE / "add-to-menu.sh"] if sys.platform == "linux" else []
    for path in (ROOT / "LICENSE", ICON, *desktop):
        shutil.copy(path, BUNDLE)
    _copy_licences(BUNDLE / "licences")
    return Path(shutil.make_archive(str(BUNDLE), "zip" if sys.platform == "win32" else "gztar", DIST, BUNDLE.name))


def _packed() -> Iterator[tuple[str, str]]:
    """The name and the origin of everything that PyInstaller took."""
    for listing in ("PYZ-00.toc", "COLLECT-00.toc"):
        for name, origin, _kind in ast.literal_eval((BUILD / "logitlab" / listing).read_text(encoding="utf-8"))[-1]:
            yield name, origin or ""


def _copy_licences(folder: Path) -> None:
    owners = metadata.packages_distributions()
    packed = dict(_packed())
    packages = {package for name in packed for package in owners.get(re.split(r"[./\\]", name)[0], ())} - {"logitlab"}
    for package in sorted(packages | {"pyinstaller"}):
        found = metadata.distribution(package)
        (own := folder / package).mkdir(parents=True)
        terms = found.metadata.get_all("License-Expression") or found.metadata.get_all("License") or []
        (own / "ABOUT.txt").write_text("\n".join([f"{package} {found.version}", *terms, ""]), encoding="utf-8")
        for at, file in enumerate(
            file for file in found.files or () if re.match(r"(?i)licen[cs]e|copying|notice", file.name)
        ):
            if file.suffix not in (".py", ".pyc"):
                shutil.copy(str(file.locate()), own / (f"{at}-{file.name}" if at else file.name))
    (folder / "Qt.txt").write_text(QT_NOTICE, encoding="utf-8")
    for name in ("LGPL-3.txt", "GPL-3.txt"):  # Qt's packages come without them
        shutil.copy(HERE / name, folder)
    for python in Path(sys.base_prefix).glob("LICENSE*"), Path(sys.base_prefix).glob("lib/python3*/LICENSE.txt"):
        for path in python:
            shutil.copy(path, folder / "Python.txt")
    if shutil.which("dpkg-query"):
        _copy_system_licences(
            folder / "system", [origin for origin in packed.values() if re.match("/(usr/)?lib", origin)]
        )


def _copy_system_licences(folder: Path, libraries: list[str]) -> None:
    shutil.copytree(SYSTEM_LICENCES, folder)
    patterns = [f"*/{Path(library).name}" for library in libraries]
    listing = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True, check=False).stdout
    for package in {line.partition(":")[0] for line in listing.splitlines()}:
        if (terms := Path("/usr/share/doc", package, "copyright")).exists():
            shutil.copy(terms, folder / f"{package}.txt")


if __name__ == "__main__":
    archive = build()
    print(f"{archive.relative_to(ROOT)}: {archive.stat().st_size / 1e6:.0f} MB")
