"""The sizes past which a table is refused. docs/reading.md states them for users."""

MOST_COLUMNS = 10_000
MOST_LEVELS = 5_000
MOST_UNPACKED_BYTES = 8 * 10**9
MOST_SHEET_CELLS = 100_000_000
