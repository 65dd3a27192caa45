"""The CSV export's rows with typed columns, and text exactly as it is."""

from collections.abc import Iterable, Iterator

from exchange.exports import Export, LabelledDialogue
from exchange.formats import flat
from exchange.formats.spool import Spool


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
