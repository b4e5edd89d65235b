"""Articles as a Parquet file. Only this module imports pyarrow, which is an optional extra."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

ROWS_AT_A_TIME = 2_000
_TYPES = {
    **dict.fromkeys(("published", "fetched_at", "revised_at"), pa.timestamp("us", tz="UTC")),
    **dict.fromkeys(("authors", "tags"), pa.list_(pa.string())),
    "paywalled": pa.bool_(),
}


def write(rows: Iterable[Mapping[str, object]], columns: Sequence[str], out: BinaryIO) -> None:
    schema, rows = pa.schema((name, _TYPES.get(name, pa.string())) for name in columns), iter(rows)
    with pq.ParquetWriter(out, schema, compression="zstd") as writer:
        while batch := list(islice(rows, ROWS_AT_A_TIME)):
            writer.write_table(pa.Table.from_pylist(batch, schema))
