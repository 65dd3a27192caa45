"""Parquet. The export has the CSV export's rows with typed columns, and text exactly as it is."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from core.errors import Refusal
from exchange import limits
from exchange.exports import Export, LabelledDialogue
from exchange.formats import flat
from exchange.formats.json_files import Placed, decode
from exchange.formats.spool import Spool
from exchange.sources import Source


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    import pyarrow.parquet

    with source.binary() as stream:
        try:
            yield pyarrow.parquet.ParquetFile(stream, buffer_size=limits.MB, pre_buffer=False)
        except (pyarrow.ArrowException, OverflowError) as error:
            raise Refusal(f"{source.path} is not a Parquet file, or is damaged: {error}") from error


def column_names(source: Source) -> list[str]:
    with _opened(source) as file:
        return list(file.schema_arrow.names)


def is_nested(source: Source) -> bool:
    with _opened(source) as file:
        return any(field.type.num_fields for field in file.schema_arrow)


def records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row with its number, in the values that JSON has."""
    encode, number = msgspec.json.Encoder(enc_hook=str).encode, 0
    with _opened(source) as file:
        # A row may be a whole dialogue, and a file's sizes don't say how much it unpacks to.
        for batch in file.iter_batches(batch_size=200, use_threads=False):
            if batch.nbytes > 2 * limits.JSON_BYTES:
                raise Refusal(f"{source.path}, row {number + 1}: The rows are too large. Save them as .jsonl.")
            for row in batch.to_pylist(maps_as_pydicts="lossy"):
                number += 1
                try:
                    record = decode(encode(row).decode())
                except Refusal as refusal:
                    raise Placed(f"{source.path}, row {number}: {refusal}") from refusal
                yield number, record


def write(export: Export, batches: Iterable[list[LabelledDialogue]], *, votes: bool = True) -> Iterator[bytes]:
    """The rows reach Arrow as CSV text: from Python values it takes longer, and first imports pandas."""
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    kinds = {str: pa.string(), int: pa.int32(), float: pa.float64(), bool: pa.bool_()}
    schema = pa.schema([(name, kinds[kind]) for name, kind in flat.columns(export, votes=votes).items()])
    parsing = pa.csv.ParseOptions(newlines_in_values=True)
    converting = pa.csv.ConvertOptions(
        column_types=schema, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False
    )
    spool = Spool()
    with pa.parquet.ParquetWriter(spool, schema, compression="zstd") as writer:
        for batch in batches:
            if rows := flat.rows(export, batch, flat.in_quotes, votes=votes):
                reading = pa.csv.ReadOptions(use_threads=False, block_size=len(rows) + 1, column_names=schema.names)
                writer.write_table(pa.csv.read_csv(pa.BufferReader(rows), reading, parsing, converting))
                yield spool.drain()
    yield spool.drain()
