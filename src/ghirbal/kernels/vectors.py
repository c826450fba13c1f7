"""A vector of unsigned integers as a Numba type, so that a kernel can work on many items at a time.

Numba widens all arithmetic to 64 bits and leaves LLVM to guess its way back, with a slow loop for the last
few items. Here an operator keeps the width of its vectors and wraps round, a number stands for a vector full
of it, and a comparison gives a mask. LLVM has instructions for all this on any processor.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen

_config: Any = numba.config
_extend: Any = extending


def _register_bytes() -> int:
    """Of the processor that Numba compiles for. Before VBMI, AVX-512 cannot move single bytes."""
    chosen = _config.CPU_FEATURES
    has = set((codegen.get_host_cpu_features() if chosen is None else chosen).split(","))
    return 64 if {"+avx512vbmi", "+avx512vbmi2"} <= has else 32 if "+avx2" in has else 16


# Items at a time in a loop over bytes or characters, and in one over tokens.
LANES = _register_bytes()
TOKEN_LANES = LANES // 4

INDEX = ir.IntType(64)


class Vector(types.Type):
    """`lanes` integers of `bits` bits. A mask has one bit."""

    def __init__(self, bits: int, lanes: int) -> None:
        self.bits, self.lanes = bits, lanes
        super().__init__(name=f"Vector({bits}, {lanes})")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.IntType(self.bits), self.lanes)


_extend.register_model(Vector)(lambda manager, kind: _extend.models.PrimitiveModel(manager, kind, kind.llvm))


class Memory:
    """A contiguous array while code is made for it. Under NUMBA_BOUNDSCHECK every access is checked."""

    def __init__(self, context: Any, builder: Any, kind: Any, array: Any) -> None:
        if kind.layout != "C":
            raise TypeError(f"Vectors need a contiguous array, not {kind}.")
        self._context, self._builder, self._bits = context, builder, kind.dtype.bitwidth
        self._array = context.make_array(kind)(context, builder, array)

    def load(self, index: Any, of: Any) -> Any:
        return self._builder.load(self._address(index, of), align=1)

    def store(self, index: Any, value: Any) -> None:
        self._builder.store(value, self._address(index, value.type), align=1)

    def prefetch(self, index: Any) -> None:
        address = self._builder.bitcast(self._builder.gep(self._array.data, [index]), cgutils.voidptr_t)
        call(self._builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(ir.IntType(32), (0, 2, 1)))

    def _address(self, index: Any, of: Any) -> Any:
        builder, index = self._builder, _resized(self._builder, index, INDEX)
        if _config.BOUNDSCHECK:
            items = getattr(of, "count", 1) * _width(of) // self._bits
            for end in (index, builder.add(index, INDEX(items - 1))):
                cgutils.do_boundscheck(self._context, builder, end, self._array.nitems)
        return builder.bitcast(builder.gep(self._array.data, [index]), of.as_pointer())


def operation(define: Callable[..., tuple[Any, Callable[..., Any]]]) -> Any:
    """A function for kernels. `define` takes the arguments' types, and gives the result's and a builder."""

    def typed(_: Any, *kinds: Any) -> Any:
        result, build = define(*kinds)

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            given = [
                Memory(context, builder, kind, value) if isinstance(kind, types.Array) else value
                for kind, value in zip(kinds, values, strict=True)
            ]
            return build(builder, *given) or context.get_dummy_value()

        return result(*kinds), generate

    names = ["typing", *inspect.signature(define).parameters]
    signature = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
    )
    vars(typed).update(__signature__=signature)
    typed.__name__ = define.__name__
    return _extend.intrinsic(prefer_literal=True)(typed)


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """One of LLVM's intrinsics."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def shuffled(builder: Any, vector: Any, lanes: Any) -> Any:
    """A vector of those of `vector`'s lanes."""
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))


def as_bits(builder: Any, mask: Any) -> Any:
    return _resized(builder, builder.bitcast(mask, ir.IntType(mask.type.count)), INDEX)


def _width(kind: Any) -> int:
    item = getattr(kind, "element", kind)
    return 32 if isinstance(item, ir.FloatType) else item.width


def _resized(builder: Any, value: Any, kind: Any) -> Any:
    return (builder.trunc if _width(value.type) > _width(kind) else builder.zext)(value, kind)


def _spread(builder: Any, value: Any, kind: Vector) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(kind.llvm(None), _resized(builder, value, kind.llvm.element), INDEX(0))
    return shuffled(builder, first, [0] * kind.lanes)


def _common(*kinds: Any) -> Any:
    """The one type of vector among `kinds`, if the others are numbers."""
    others = {kind for kind in kinds if not isinstance(kind, types.Integer | types.Boolean)}
    return kind if len(others) == 1 and isinstance(kind := others.pop(), Vector) else None


def _operator(function: Callable[..., Any], instruction: str) -> None:
    compares = not instruction[0].isalpha()

    def result(left: Any, right: Any) -> Any:
        kind = _common(left, right)
        return Vector(1, kind.lanes) if kind and compares else kind

    def generate(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        both = [_spread(builder, value, _common(*signature.args)) for value in values]
        return builder.icmp_unsigned(instruction, *both) if compares else getattr(builder, instruction)(*both)

    _extend.type_callable(function)(lambda _: result)
    for kinds in ((Vector, types.Any), (types.Integer, Vector)):
        _extend.lower_builtin(function, *kinds)(generate)


_ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul", "lshift": "shl", "rshift": "lshr"}
_ARITHMETIC |= {"and": "and_", "or": "or_", "xor": "xor"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
for _name, _instruction in (
    _ARITHMETIC | {f"i{k}": v for k, v in _ARITHMETIC.items()} | _COMPARISONS
).items():
    _operator(getattr(operator, f"__{_name}__"), _instruction)
_extend.type_callable(operator.invert)(lambda _: lambda vector: _common(vector))
_extend.lower_builtin(operator.invert, Vector)(lambda _, builder, signature, values: builder.not_(values[0]))


def _load(array: Any, lanes: int) -> Any:
    kind = Vector(array.dtype.bitwidth, lanes)
    return kind, lambda builder, array, index: array.load(index, kind.llvm)


@operation
def load(array: Any, index: Any) -> Any:
    """`array[index : index + LANES]`. The caller leaves room, here and in `store`."""
    return _load(array, LANES)


@operation
def load_tokens(array: Any, index: Any) -> Any:
    """`array[index : index + TOKEN_LANES]`."""
    return _load(array, TOKEN_LANES)


@operation
def load_number(array: Any, index: Any, kind: Any) -> Any:
    """The bytes at `array[index:]` as one little-endian integer of that kind."""
    number = kind.instance_type
    return number, lambda builder, array, index, _: array.load(index, ir.IntType(number.bitwidth))


@operation
def store(array: Any, index: Any, vector: Any) -> Any:
    """Write `vector` at `array[index:]`, in the array's width."""
    kind = Vector(array.dtype.bitwidth, vector.lanes).llvm
    return types.none, lambda builder, array, index, vector: array.store(
        index, _resized(builder, vector, kind)
    )


@operation
def prefetch(array: Any, index: Any) -> Any:
    """Ask for `array[index]` to be brought into cache. It need not exist."""
    return types.none, lambda builder, array, index: array.prefetch(index)


@operation
def full(number: Any, lanes: Any) -> Any:
    """A vector of `number`, in its width."""
    kind = Vector(types.unliteral(number).bitwidth, lanes.literal_value)
    return kind, lambda builder, number, _: _spread(builder, number, kind)


@operation
def iota(start: Any, lanes: Any) -> Any:
    """`start`, `start + 1` and so on, in its width."""
    kind = Vector(types.unliteral(start).bitwidth, lanes.literal_value)
    steps = kind.llvm(list(range(kind.lanes)))
    return kind, lambda builder, start, _: builder.add(_spread(builder, start, kind), steps)


@operation
def convert(vector: Any, kind: Any) -> Any:
    """`vector.astype(kind)`."""
    result = Vector(kind.instance_type.bitwidth, vector.lanes)
    return result, lambda builder, vector, _: _resized(builder, vector, result.llvm)


@operation
def where(mask: Any, yes: Any, no: Any) -> Any:
    kind = _common(yes, no)
    return kind, lambda builder, mask, *both: builder.select(mask, *(_spread(builder, v, kind) for v in both))


@operation
def to_bitmask(mask: Any) -> Any:
    """A mask as an integer, with lane 0 in the lowest bit."""
    return types.uint64, as_bits


@operation
def trailing_zeros(number: Any) -> Any:
    """The lowest bit that is set in a result of `to_bitmask`."""
    return types.int64, lambda builder, number: builder.cttz(number, ir.IntType(1)(0))


@operation
def count_true(mask: Any) -> Any:
    return types.int64, lambda builder, mask: builder.ctpop(as_bits(builder, mask))


def _reduction(name: str, vector: Vector) -> Any:
    name, item = f"llvm.vector.reduce.{name}.v{vector.lanes}i{vector.bits}", vector.llvm.element
    return types.int64, lambda builder, vector: _resized(builder, call(builder, name, item, vector), INDEX)


@operation
def reduce_add(vector: Any) -> Any:
    """The sum of the lanes. It wraps round as they do."""
    return _reduction("add", vector)


@operation
def reduce_or(vector: Any) -> Any:
    """The bits that are set in any lane."""
    return _reduction("or", vector)
