"""`cluster`, from file to file."""

import logging
from collections.abc import Iterator

import numpy as np

from pysim.batch.common import CORPUS_SHARD, HERE, check_output, open_texts
from pysim.batch.pieces import held_pieces
from pysim.model import Model, default_model
from pysim.scoring.clusters import clusters
from pysim.support.decoding import PathLike
from pysim.support.workers import Progress, reporting, thread_count
from pysim.tables.blocks import Block
from pysim.tables.cells import Column
from pysim.tables.reader import Choice, Source
from pysim.tables.writer import Output, write


def cluster(
    source: Source | PathLike,
    output: PathLike | None = None,
    *,
    column: Choice | None = None,
    threshold: float | None = None,
    model: Model | None = None,
    format: str | None = None,
    workers: int | None = None,
    progress: Progress = None,
) -> None:
    """Write each row with its cluster, the cluster's size and most central text. The rows are held in memory.

    A row that is in no cluster has -1, the size 1 and no central text.
    """
    check_output(output, format, HERE, source)
    engine, threads = (model or default_model()).engine, thread_count(workers)
    table, (field,) = open_texts(source, [] if column is None else [column], (), "is in no cluster", "--column")
    pieces = list(held_pieces(table.blocks(CORPUS_SHARD)))
    texts = [text for piece in pieces for text in field.texts(piece.block)]
    with reporting(progress, len(texts), "Clustering") as advance:
        labels, centres = clusters(engine, engine.encode(texts, threads), threshold, threads, advance)
    sizes, central = [*np.bincount(labels[labels >= 0]).tolist(), 1], [*(texts[at] for at in centres.tolist()), None]

    def blocks() -> Iterator[Block]:
        for piece in pieces:
            own = labels[piece.first :][: len(piece)].tolist()
            yield piece.block.beside(own, [sizes[label] for label in own], [central[label] for label in own])

    columns = [*table.columns, Column("cluster", int), Column("cluster_size", int), Column("central_text")]
    write(Output(columns, blocks(), table.has_header), output, format)
    alone = int((labels < 0).sum())
    logging.getLogger("pysim").info(
        f"{len(texts):,} rows: {len(texts) - alone:,} in {len(centres):,} clusters, {alone:,} in none"
    )
