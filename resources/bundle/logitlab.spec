# PyInstaller's recipe, run by build.py.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

root = Path(SPECPATH).parents[1]
sys.path.insert(0, str(root))
data = [
    (str(path), str(path.parent.relative_to(root)))
    for folder in ("resources", "docs")
    for path in (root / folder).rglob("*")
    if path.is_file() and path.suffix not in (".py", ".pyc") and "bundle" not in path.relative_to(root).parts
]
unused_modules = [
    *("sklearn", "statsmodels", "glum", "tabmat", "numexpr", "formulaic", "patsy", "joblib", "matplotlib", "tkinter"),
    *("pytest", "hypothesis", "mypy", "setuptools", "pygments", "rich", "IPython", "tqdm", "readline"),
    *(f"pyarrow.{part}" for part in ("flight", "substrait", "tests", "cuda", "dataset", "acero", "orc", "feather", "json")),
    # Arrow's clients for remote storage. It does without them, and the product never uses the network.
    *(f"pyarrow._{part}" for part in ("flight", "substrait", "s3fs", "gcsfs", "azurefs", "hdfs")),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "scipy.stats", "scipy.signal", "scipy.io", "scipy.ndimage"),
    *("PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtTest", "PySide6.QtDBus", "PySide6.QtSql"),
]
unused_files = re.compile(
    r"arrow_(python_)?flight|arrow_(s3|gcs|azure)|pyarrow/(include|includes|src|tests)/|pyarrow/.*\.(pxd|pxi|pyx)$"
    r"|Qt6?(Quick|Qml|Pdf|Network|VirtualKeyboard|EglF|WlShell)|/translations/"
    r"|plugins/(tls|networkinformation|generic|egldeviceintegrations|xcbglintegrations|wayland-graphics)"
    r"|/(lib)?q(eglfs|linuxfb|vnc|vkkhrdisplay|minimal|gtk3|pdf|tiff|webp)|libwl-shell"
    # What only the GTK theme plug-in needs.
    r"|^lib(gtk-3|gdk|cairo|pango|atk|atspi|epoxy|pixman)"
)

analysis = Analysis(
    [str(root / "main.py")],
    pathex=[str(root)],
    datas=data,
    hiddenimports=[*collect_submodules("gui.pages"), *collect_submodules("pyreadstat"), "pandas"],
    excludes=unused_modules,
    # python-docx finds its templates by way of its modules' own folders.
    module_collection_mode={"docx": "pyz+py"},
)
binaries, files = (
    [entry for entry in entries if not unused_files.search(entry[0].replace("\\", "/"))]
    for entries in (analysis.binaries, analysis.datas)
)
archive = PYZ(analysis.pure)
icon = str(root / "build" / "logitlab.ico") if sys.platform == "win32" else None
launchers = [EXE(archive, analysis.scripts, exclude_binaries=True, name="logitlab", icon=icon)]
if sys.platform == "win32":
    launchers.append(EXE(archive, analysis.scripts, exclude_binaries=True, name="logitlab-window", icon=icon, console=False))
COLLECT(*launchers, binaries, files, name="logitlab")
