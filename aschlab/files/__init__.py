"""Reads study and item files as people save them. Whatever is ambiguous raises StudyError with its line."""

from aschlab.files.rows import FileSpec, read_rows
from aschlab.files.text import read_text
from aschlab.files.yaml_file import parse_yaml_value, read_yaml

__all__ = ["FileSpec", "parse_yaml_value", "read_rows", "read_text", "read_yaml"]
