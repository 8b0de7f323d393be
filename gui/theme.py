"""Colours and type, light and dark."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from resources import FOLDER

Colour = int | str
"""A class or series by its number, or the name of a field of Theme."""

BASE_POINTS = 10.0


@dataclass(frozen=True)
class Theme:
    canvas: str
    surface: str
    hover: str
    selection: str
    grid: str
    border: str
    edge: str
    faint: str
    muted: str
    ink: str
    accent: str
    primary: str
    primary_hover: str
    warning_fill: str
    warning_edge: str
    danger_fill: str
    danger: str
    series: tuple[str, ...]
    """Okabe and Ito's colours for colour-blind readers first, then Paul Tol's."""

    def colour(self, colour: Colour, opacity: float = 1.0) -> QColor:
        chosen = QColor(self.series[colour % len(self.series)] if isinstance(colour, int) else getattr(self, colour))
        chosen.setAlphaF(opacity)
        return chosen


LIGHT = Theme(
    canvas="#f3f5f7",
    surface="#ffffff",
    hover="#edf1f5",
    selection="#dcecf7",
    grid="#eceff2",
    border="#dce0e5",
    edge="#bfc6ce",
    faint="#949da8",
    muted="#5a6470",
    ink="#1b1f24",
    accent="#0072b2",
    primary="#0072b2",
    primary_hover="#00639b",
    warning_fill="#fff7e3",
    warning_edge="#e3b341",
    danger_fill="#fdeeed",
    danger="#b3261e",
    series=(
        "#0072b2",
        "#d55e00",
        "#009e73",
        "#cc79a7",
        "#e69f00",
        "#56b4e9",
        "#332288",
        "#999933",
        "#882255",
        "#44aa99",
        "#7f7f7f",
        "#8c510a",
    ),
)
DARK = Theme(
    canvas="#15181c",
    surface="#1f2329",
    hover="#2a3038",
    selection="#1f3d52",
    grid="#2a2f36",
    border="#333a43",
    edge="#49525d",
    faint="#737d89",
    muted="#a3adb9",
    ink="#e8ebef",
    accent="#56b4e9",
    primary="#1779b8",
    primary_hover="#2288c9",
    warning_fill="#352d17",
    warning_edge="#9c7c28",
    danger_fill="#3b2020",
    danger="#f2908a",
    series=(
        "#3d9bd9",
        "#ef7d2a",
        "#1fba8d",
        "#d98cb8",
        "#f0c445",
        "#9bd4f5",
        "#9188e0",
        "#b5b54c",
        "#d1568f",
        "#6fd0bf",
        "#a8a8a8",
        "#c4905a",
    ),
)

_current = LIGHT
_zoom = 1.0


def current() -> Theme:
    return _current


def zoom() -> float:
    return _zoom


def scaled(pixels: float) -> int:
    """A length that grows with the text."""
    return round(pixels * _zoom)


def class_colours(classes: Sequence[str], baseline: str | None) -> dict[str, int]:
    """Of two classes the event is always the warm colour. More keep their colours whatever the baseline."""
    if len(classes) == 2 and baseline in classes:
        return {label: int(label != baseline) for label in classes}
    return {label: at for at, label in enumerate(classes)}


def apply(theme: Theme, text_zoom: float = 1.0) -> None:
    global _current, _zoom
    _current, _zoom = theme, text_zoom
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    font = app.font()
    font.setPointSizeF(BASE_POINTS * text_zoom)
    app.setFont(font)
    # Qt's own colour schemes do nothing on bare X11, so the palette is set outright.
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.surface))
    text_roles = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    colours = {role.Base: theme.surface, role.AlternateBase: theme.canvas, role.ToolTipBase: theme.surface}
    colours |= {role.Highlight: theme.selection, role.Link: theme.accent, role.PlaceholderText: theme.faint}
    for each, colour in (colours | dict.fromkeys(text_roles, theme.ink)).items():
        palette.setColor(each, QColor(colour))
    for each in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    app.setPalette(palette)
    sizes = {"title": f"{1.2 * BASE_POINTS * text_zoom:.1f}pt", "display": f"{2.2 * BASE_POINTS * text_zoom:.1f}pt"}
    sheet = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(theme), icons=(FOLDER / "icons").as_posix(), **sizes))
