"""A file of rows, in whichever format its name says."""

from pathlib import Path

from aschlab.files.delimited import read_delimited
from aschlab.files.json_file import checked_rows, read_json
from aschlab.files.mistakes import Mistakes
from aschlab.files.table import Rows
from aschlab.files.yaml_file import read_yaml


def read_rows(path: str | Path) -> Rows:
    """The rows of a CSV, TSV, XLSX, JSON, JSON Lines or YAML file, and the line on which each begins.

    A table's cells are text, and its column names are in lower case with underscores.
    """
    path = Path(path)
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".tab" | ".txt":
            return read_delimited(path)
        case ".json" | ".jsonl" | ".ndjson":
            return read_json(path)
        case ".yaml" | ".yml":
            return _read_yaml_list(path)
        case ".xlsx" | ".xlsm":
            from aschlab.files.workbook import read_workbook  # openpyxl is slow to import

            return read_workbook(path)
    raise Mistakes(path).fatal(
        f"Rows cannot be read from a file that ends in '{path.suffix or path.name}'.",
        "Save it as .csv, .tsv, .xlsx, .json, .jsonl or .yaml.",
    )


def _read_yaml_list(path: Path) -> Rows:
    values, lines = read_yaml(path)
    if not isinstance(values, list):
        raise Mistakes(path).fatal("The file is not a list of rows.", "Begin each row with '- '.", lines[()])
    return checked_rows(values, [lines[index,] for index in range(len(values))], Mistakes(path))
