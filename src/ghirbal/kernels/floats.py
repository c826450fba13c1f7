"""A vector of 32-bit floats as a Numba type, beside the integers of `vectors.py`.

Each operation rounds as it does on one number, and none is fused or reordered. So a result is the same on
every processor. A vector may have any number of lanes, which LLVM deals out to the registers that there are.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

from ghirbal.kernels.vectors import INDEX, call, operation, shuffled

_extend: Any = extending


class Floats(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(name=f"Floats({lanes})")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.FloatType(), self.lanes)


_extend.register_model(Floats)(lambda manager, kind: _extend.models.PrimitiveModel(manager, kind, kind.llvm))


def _common(*kinds: Any) -> Any:
    """The one type of vector among `kinds`, if the others are float32."""
    others = set(kinds) - {types.float32}
    return kind if len(others) == 1 and isinstance(kind := others.pop(), Floats) else None


def _spread(builder: Any, value: Any, kind: Floats) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    return shuffled(builder, builder.insert_element(kind.llvm(None), value, INDEX(0)), [0] * kind.lanes)


def _operator(function: Callable[..., Any], instruction: str) -> None:
    def generate(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*(_spread(builder, v, signature.return_type) for v in values))

    _extend.type_callable(function)(lambda _: lambda left, right: _common(left, right))
    for kinds in ((Floats, types.Any), (types.float32, Floats)):
        _extend.lower_builtin(function, *kinds)(generate)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _operator(getattr(operator, _name), _instruction)
    _operator(getattr(operator, f"i{_name}"), _instruction)


@operation
def load_floats(array: Any, index: Any, lanes: Any) -> Any:
    """`array.ravel()[index : index + lanes]`."""
    kind = Floats(lanes.literal_value)
    return kind, lambda builder, array, index, _: array.load(index, kind.llvm)


@operation
def store_floats(array: Any, index: Any, vector: Any) -> Any:
    """Write `vector` at `array.ravel()[index:]`."""
    return types.none, lambda builder, array, index, vector: array.store(index, vector)


@operation
def zero_floats(lanes: Any) -> Any:
    kind = Floats(lanes.literal_value)
    return kind, lambda builder, _: kind.llvm(None)


@operation
def absolute(vector: Any) -> Any:
    return vector, lambda builder, value: call(builder, f"llvm.fabs.v{vector.lanes}f32", value.type, value)


@operation
def maximum(left: Any, right: Any) -> Any:
    kind = _common(left, right)

    def build(builder: Any, *values: Any) -> Any:
        left, right = (_spread(builder, value, kind) for value in values)
        return builder.select(builder.fcmp_ordered(">", left, right), left, right)

    return kind, build
