"""Redrawing only what has changed."""

from gui import theme


class Memo:
    """Remembers the inputs that something was last drawn from."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[object, ...]] = {}

    def is_new(self, name: str, *inputs: object) -> bool:
        inputs = (*inputs, theme.current().ink, theme.zoom())
        if self._seen.get(name) == inputs:
            return False
        self._seen[name] = inputs
        return True

    def forget(self, name: str) -> None:
        self._seen.pop(name, None)

    def clear(self) -> None:
        self._seen.clear()
