"""The summation M_p = Σ_i v_i s_i^p over all terms p of a degree, a bounded tile at a time."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy import sparse, special

from kwcore.space.arrays import Floats, Ints, Matrix, Sparse, is_sparse, scale_rows
from kwcore.space.cores import spread
from kwcore.space.terms import count_terms, terms_between
from kwcore.space.tiles import Tile

TILE_SIDE = 1024
SPARSE_TILE_PRODUCTS = 1_500_000
_WORTH_SPREADING = 5e7
# Once woken, they spin for a tenth of a second, and slow the tiles that follow.
_WORTH_BLAS_THREADS = 4e8
_TERMS_A_ROUND = 4_000_000


def summed_tiles(vectors: Matrix, row_weights: Floats, degree: int) -> Iterator[tuple[Tile, Floats]]:
    """Each term once, with its moment. Sparse vectors give only the terms whose moment is not zero."""
    if is_sparse(vectors) and degree > 0:
        no_factors = np.zeros((1, 0), dtype=np.int64)
        yield from _sparse_tiles(vectors, no_factors, sparse.csr_array(row_weights[None, :]), degree)
        return
    if degree > 2:
        vectors = np.asfortranarray(vectors)
    for tiles in _rounds(_dense_tiles(vectors.shape[1], degree)):
        work = len(row_weights) * sum(map(len, tiles))
        is_small = work < (_WORTH_SPREADING if len(tiles) > 1 else _WORTH_BLAS_THREADS)
        yield from zip(
            tiles, spread(lambda tile: tile.moments(vectors, row_weights), tiles, is_small), strict=True
        )


def term_count(vectors: Matrix, degree: int) -> int:
    """How many terms `summed_tiles` gives: exact if dense, an upper bound if sparse."""
    possible = count_terms(vectors.shape[1], degree)
    if not is_sparse(vectors) or degree == 0:
        return possible
    return int(min(possible, product_count(vectors, degree)))


def product_count(vectors: Matrix, degree: int) -> float:
    """How many products s_i^p the summation adds up."""
    if is_sparse(vectors) and degree > 0:
        return float(special.comb(np.diff(vectors.indptr) + degree - 1, degree).sum().round())
    return float(vectors.shape[0]) * min(count_terms(vectors.shape[1], degree), 10**300)


def _rounds(tiles: Iterator[Tile]) -> Iterator[list[Tile]]:
    """Tiles to be summed side by side: as many as keep memory bounded."""
    waiting, terms = [], 0
    for tile in tiles:
        waiting.append(tile)
        if (terms := terms + len(tile)) >= _TERMS_A_ROUND:
            yield waiting
            waiting, terms = [], 0
    yield waiting


def _dense_tiles(width: int, degree: int) -> Iterator[Tile]:
    if degree < 2:
        for terms in terms_between(0, width, degree, TILE_SIDE**2):
            yield Tile(np.zeros((1, 0), dtype=np.int64), (), terms)
    elif degree == 2:
        for strip in terms_between(0, width, 1, TILE_SIDE):
            yield Tile(strip, (), strip, _upper_triangle(len(strip)))
            for tails in terms_between(int(strip[-1, 0]) + 1, width, 1, TILE_SIDE):
                yield Tile(strip, (), tails)
    else:
        # A sorted term has one middle factor, so the rectangles around the middles never overlap.
        before = (degree - 1) // 2
        for middle in range(width):
            for heads in terms_between(0, middle + 1, before, TILE_SIDE):
                for tails in terms_between(middle, width, degree - 1 - before, TILE_SIDE):
                    yield Tile(heads, (middle,), tails)


@lru_cache(maxsize=2)
def _upper_triangle(side: int) -> tuple[Ints, Ints]:
    """Kept, since making it takes an eighth as long as the summation, and a page sums several times."""
    rows, columns = np.triu_indices(side)
    return rows, columns


def _sparse_tiles(
    vectors: Sparse, heads: Ints, row_weights: Sparse, missing: int
) -> Iterator[tuple[Tile, Floats]]:
    """Grow `heads` by `missing` more factors. row_weights[h, i] is v_i s_i^h."""
    width = vectors.shape[1]
    sizes = np.concatenate([[0], np.cumsum(np.diff(vectors.indptr)[row_weights.indices])])
    for part in _runs(sizes[row_weights.indptr]):
        some_heads, some = heads[part], row_weights[part]
        lowest = some_heads[:, -1] if heads.shape[1] else np.zeros(1, dtype=np.int64)
        if missing == 1:
            sums = (some @ vectors).tocoo()
            keep = sums.col >= lowest[sums.row]
            if keep.any():
                pattern = (sums.row[keep], sums.col[keep])
                yield Tile(some_heads, (), np.arange(width)[:, None], pattern), sums.data[keep]
            continue
        some = some.tocoo()
        grown = sparse.coo_array(scale_rows(vectors[some.col], some.data))
        head, vector = some.row[grown.row].astype(np.int64), some.col[grown.row]
        keep = grown.col >= lowest[head]
        keys, place = np.unique(head[keep] * width + grown.col[keep], return_inverse=True)
        longer = np.column_stack([some_heads[keys // width], keys % width])
        carried = sparse.csr_array(
            (grown.data[keep], (place, vector[keep])), shape=(len(keys), vectors.shape[0])
        )
        yield from _sparse_tiles(vectors, longer, carried, missing - 1)


def _runs(work_before: Ints) -> Iterator[slice]:
    """Consecutive heads whose work together fits one tile."""
    start, count = 0, len(work_before) - 1
    while start < count:
        fitting = (
            int(np.searchsorted(work_before, work_before[start] + SPARSE_TILE_PRODUCTS, side="right")) - 1
        )
        stop = max(fitting, start + 1)
        yield slice(start, stop)
        start = stop
