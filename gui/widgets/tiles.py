"""Cards side by side, which wrap onto further rows when the window is narrow or the text is large."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QLayout, QWidget

from gui import theme
from gui.widgets.guard import guarded
from gui.widgets.layout import GAP, Card, boxed, column, row

NARROWEST = 215
# Once they wrap, the page scrolls anyway, so each row can have the height that a plot needs.
WRAPPED_HEIGHT = 210


@guarded
class Tiles(QWidget):
    def __init__(self, *parts: tuple[QWidget, int], across: int = 3, narrowest: int = NARROWEST) -> None:
        """Each part comes with its share of a row. A row holds at most `across` of them."""
        super().__init__()
        # A card leaves its parent while it is enlarged, so each gets a parent that stays.
        self._shares = {boxed(column(part)) if isinstance(part, Card) else part: share for part, share in parts}
        self._across, self._narrowest = across, narrowest
        self._rows = column(spacing=GAP)
        self._rows.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._rows)
        self._packed: tuple[list[list[QWidget]], float] = [], 0.0
        tiles = list(self._shares)
        self._arrange([tiles[at : at + across] for at in range(0, len(tiles), across)], False)

    def minimumSizeHint(self) -> QSize:
        widest = max(tile.minimumSizeHint().width() for tile in self._shares)
        return QSize(widest, self._rows.minimumSize().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest) and self.isVisible():
            self._pack()
        return super().event(event)

    def _pack(self) -> None:
        rows: list[list[QWidget]] = [[]]
        for tile in self._shares:
            if not self._fits([*rows[-1], tile]) and rows[-1]:
                rows.append([])
            rows[-1].append(tile)
        if (rows, theme.zoom()) != self._packed:
            self._arrange(rows, len(rows) > -(-len(self._shares) // self._across))

    def _fits(self, tiles: Sequence[QWidget]) -> bool:
        shown = [tile for tile in tiles if not tile.isHidden()]
        needs = (max(tile.minimumSizeHint().width(), theme.scaled(self._narrowest)) + GAP for tile in shown)
        return len(shown) < 2 or (len(tiles) <= self._across and sum(needs) - GAP <= self.width())

    def _arrange(self, rows: list[list[QWidget]], is_wrapped: bool) -> None:
        self._packed = rows, theme.zoom()
        while item := self._rows.takeAt(0):
            if line := item.layout():
                while line.takeAt(0):
                    pass
                line.deleteLater()
        for tiles in rows:
            line = row(*((tile, self._shares[tile]) for tile in tiles), spacing=GAP)
            line.addStrut(theme.scaled(WRAPPED_HEIGHT) * is_wrapped)
            self._rows.addLayout(line, 1)
        self.updateGeometry()
