"""The one error that the engine raises on purpose."""


class InputError(Exception):
    """A request that cannot be met. Its text is a sentence for the user that names the cause."""
