"""The one reader of users' files, for the library, the command line and the page."""

from rocsolid.inputs.files.choose import Choice, choose_columns
from rocsolid.inputs.files.sources import Upload
from rocsolid.inputs.files.table import FileTable, open_table

__all__ = ["Choice", "FileTable", "Upload", "choose_columns", "open_table"]
