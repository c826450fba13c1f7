"""The two operations that the kernels need and Numba has no name for."""

from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from ghirbal.filter.compiled import at, stage

# `select` reads and writes whole vectors, so its arrays need this many spare items at the end.
SPARE = 64


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, of: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), of.as_pointer())


@cast(Any, intrinsic)
def load8(typing: Any, array: Any, index: Any) -> Any:
    """The eight bytes at `array[index:]` as one little-endian integer. The caller leaves room for them."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args[0], args[1], ir.IntType(64)), align=1)

    return types.uint64(array, types.int64), generate


def _lanes(context: Any, values: Any) -> int:
    """Items in one compress instruction, or 0 without one: LLVM's stand-in is slower than a loop."""
    return 512 // values.dtype.bitwidth * ("+avx512vbmi2" in context.codegen().magic_tuple()[2])


@cast(Any, intrinsic)
def _vector_size(typing: Any, values: Any) -> Any:
    return types.int64(values), lambda context, builder, signature, args: ir.IntType(64)(
        _lanes(context, values)
    )


@cast(Any, intrinsic)
def _compress(typing: Any, values: Any, flags: Any, start: Any, out: Any, count: Any) -> Any:
    """Store the flagged items of one vector of `values` at `out[count:]`. Returns how many."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes, bits = _lanes(context, values), values.dtype.bitwidth
        if not lanes:
            return ir.IntType(64)(0)
        vector, flag_vector = ir.VectorType(ir.IntType(bits), lanes), ir.VectorType(ir.IntType(8), lanes)
        loaded = builder.load(_address(context, builder, values, args[0], args[2], vector), align=1)
        flagged = builder.load(_address(context, builder, flags, args[1], args[2], flag_vector), align=1)
        mask = builder.icmp_unsigned("!=", flagged, flag_vector(None))
        kind = ir.FunctionType(vector, [vector, vector, mask.type])
        name = f"llvm.x86.avx512.mask.compress.v{lanes}i{bits}"
        packed = builder.call(
            cgutils.get_or_insert_function(builder.module, kind, name), [loaded, loaded, mask]
        )
        builder.store(packed, _address(context, builder, out, args[3], args[4], vector), align=1)
        return builder.ctpop(builder.zext(builder.bitcast(mask, ir.IntType(lanes)), ir.IntType(64)))

    return types.int64(values, flags, types.int64, out, types.int64), generate


@stage
def select(values: np.ndarray, flags: np.ndarray, size: int, out: np.ndarray) -> int:
    """`out[:count] = values[:size][flags[:size] != 0]`, with no branch. Flags are bytes. Returns `count`."""
    count = 0
    lanes = _vector_size(values)
    if lanes:
        for i in range(lanes):
            flags[at(size + i)] = 0
        for start in range(0, size, lanes):
            count += _compress(values, flags, start, out, count)
    else:
        for i in range(size):
            out[at(count)] = values[at(i)]
            count += flags[at(i)] != 0
    return count
