"""How large a file may be. docs/files.md states these figures."""

MEGABYTE = 1_000_000

FILE_BYTES = 100 * MEGABYTE
YAML_BYTES = 2 * MEGABYTE
UNPACKED_WORKBOOK_BYTES = 100 * MEGABYTE

NESTING = 50

# What a YAML file may hold once every alias is written out.
EXPANDED_VALUES = 1_000_000
EXPANDED_CHARACTERS = 50_000_000

TITLE_ROWS = 20
MISTAKES_SHOWN = 50
