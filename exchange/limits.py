"""How much an import takes. docs/formats.md lists the same figures."""

MB = 1_000_000

UPLOAD_BYTES = 500 * MB
UNPACKED_BYTES = 4000 * MB  # of the packed files that are read, together
JSON_BYTES = 100 * MB  # one JSON object, or one line of any file
JSON_VALUES = 2_000_000  # in one JSON object, since each takes about 100 bytes once it is read
WORKBOOK_BYTES = 200 * MB  # one XLSX file, unpacked
WORKBOOK_CELLS = 10_000_000  # in the rectangles around its sheets' cells
FILES = 200_000
ROWS = 50_000_000  # turns, judgements, or a table's rows
ADDED_JUDGEMENTS = 100_000  # to a round that exists, which takes them in one transaction
NESTING = 32
COLUMNS = 2000
TURNS = 2000  # in one dialogue
TURN_NUMBER = 1_000_000
TEXT_CHARACTERS = 2_000_000  # an utterance, a tool's result, reasoning or a context
COMMENT_CHARACTERS = 100_000
ID_CHARACTERS = 200
GROUP_CHARACTERS = 100
MILLISECONDS = 2**31 - 1
