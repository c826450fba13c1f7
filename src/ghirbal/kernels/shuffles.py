"""The two operations on vectors that LLVM has no fast way to do on every processor."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from ghirbal.kernels.vectors import INDEX, LANES, Memory, Vector, as_bits, call, operation, shuffled

_BYTE = ir.IntType(8)
_SIXTEEN = ir.VectorType(_BYTE, 16)


@operation
def compress_store(array: Any, count: Any, vector: Any, mask: Any) -> Any:
    """Write the lanes that `mask` picks at `array[count:]`, with junk after them. Returns the new count."""
    step = {64: min(vector.lanes, 512 // vector.bits), 32: min(8, 128 // vector.bits), 16: 1}[LANES]

    def build(builder: Any, array: Memory, count: Any, values: Any, mask: Any) -> Any:
        picked = as_bits(builder, mask)
        for first in range(0, vector.lanes, step):
            part = builder.and_(builder.lshr(picked, INDEX(first)), INDEX((1 << step) - 1))
            array.store(count, _packed(builder, shuffled(builder, values, range(first, first + step)), part))
            count = builder.add(count, builder.ctpop(part))
        return count

    return types.int64, build


def _packed(builder: Any, values: Any, picked: Any) -> Any:
    """`values` with the picked lanes first."""
    lanes, size = values.type.count, values.type.element.width // 8
    if LANES == 16:
        return values
    if LANES == 64:
        mask = builder.bitcast(builder.trunc(picked, ir.IntType(lanes)), ir.VectorType(ir.IntType(1), lanes))
        name = f"llvm.x86.avx512.mask.compress.v{lanes}i{8 * size}"
        return call(builder, name, values.type, values, values, mask)
    # AVX2 reads the order of the bytes from a table, which has a row for every mask.
    unpicked = ~np.arange(1 << lanes)[:, None] >> np.arange(16) // size & 1
    orders = cgutils.make_bytearray(np.argsort(unpicked, kind="stable").astype(np.uint8).tobytes())
    table = builder.bitcast(cgutils.global_constant(builder.module, "orders", orders), _SIXTEEN.as_pointer())
    given = builder.bitcast(values, ir.VectorType(_BYTE, lanes * size))
    order = builder.load(builder.gep(table, [picked]), align=1)
    moved = call(builder, "llvm.x86.ssse3.pshuf.b.128", _SIXTEEN, shuffled(builder, given, range(16)), order)
    return builder.bitcast(shuffled(builder, moved, range(lanes * size)), values.type)


@operation
def table_lookup(table: Any, places: Any) -> Any:
    """`table[places]` for `LANES` bytes. The table is a record's field of 16, 32, 64, 128 or 256 bytes."""
    kind, step = Vector(8, LANES).llvm, min(table.nitems, 64 if LANES == 64 else 16)

    def one_by_one(builder: Any, table: Memory, places: Any) -> Any:
        found = kind(None)
        for lane in map(INDEX, range(LANES)):
            found = builder.insert_element(
                found, table.load(builder.extract_element(places, lane), _BYTE), lane
            )
        return found

    def at_once(builder: Any, memory: Memory, places: Any, start: int = 0, size: int = table.nitems) -> Any:
        if size > step:
            low, high = (at_once(builder, memory, places, start + half, size // 2) for half in (0, size // 2))
            upper = builder.icmp_unsigned("!=", builder.and_(places, kind([size // 2] * LANES)), kind(None))
            return builder.select(upper, high, low)
        part = memory.load(INDEX(start), ir.VectorType(_BYTE, step))
        part = shuffled(builder, part, [lane % step for lane in range(LANES)])
        name = "llvm.x86.avx512.permvar.qi.512" if LANES == 64 else "llvm.x86.avx2.pshuf.b"
        return call(builder, name, kind, part, builder.and_(places, kind([step - 1] * LANES)))

    return Vector(8, LANES), one_by_one if LANES == 16 else at_once
