"""Sizes past which a file is refused. All are far above real use."""

LINE_BYTES = 8 << 20
COLUMNS = 50_000
WORKBOOK_BYTES = 2 << 30
WORKBOOK_CELLS = 100_000_000
UNPACKED_UPLOAD_BYTES = 4 << 30
