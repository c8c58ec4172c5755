"""A numba number that holds one value for each of several problems, so that one instruction advances all.

Code written with it reads as the scalar algorithm. LLVM maps it onto whatever vector registers the
processor has; its own vectoriser cannot, because the loop over problems would have to be the outermost.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16
# Such a number exists only inside compiled code.
Lanes = Any
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
# numba's own annotation would have callers pass the typing context.
_primitive: Callable[[Any], Callable[..., Any]] = intrinsic


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = LanesType()


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, _VECTOR)


def _widen(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments as vectors, a plain number being repeated in every lane."""
    first_lane = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None)
    vectors = []
    for value, kind in zip(arguments, signature.args, strict=True):
        if kind != _LANES:
            number = context.cast(builder, value, kind, types.float64)
            value = builder.insert_element(ir.Constant(_VECTOR, None), number, ir.IntType(32)(0))
            value = builder.shuffle_vector(value, value, first_lane)
        vectors.append(value)
    return vectors


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (array_type, index_type), (array, index) = signature.args[:2], arguments[:2]
    indices = [
        context.cast(builder, value, kind, types.intp)
        for value, kind in zip(cgutils.unpack_tuple(builder, index), index_type, strict=True)
    ]
    indices.append(context.get_constant(types.intp, 0))
    array = context.make_array(array_type)(context, builder, array)
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, indices)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


@_primitive
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, for a contiguous float64 array whose last axis is the lanes."""
    return _LANES(array, index), lambda *call: call[1].load(_address(*call), align=8)


@_primitive
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.none(array, index, _LANES), generate


@_primitive
def everywhere(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _LANES(number), lambda *call: _widen(*call)[0]


@_primitive
def if_above(_: Any, value: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if value > limit else otherwise`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, limit, then, otherwise = _widen(context, builder, signature, arguments)
        return builder.select(builder.fcmp_ordered(">", value, limit), then, otherwise)

    return _LANES(value, limit, then, otherwise), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @type_callable(operation)
    def infer(_: Any) -> Any:
        return lambda left, right: _LANES if _LANES in (left, right) else None

    @lower_builtin(operation, LanesType, LanesType)
    @lower_builtin(operation, LanesType, types.Number)
    @lower_builtin(operation, types.Number, LanesType)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = _widen(context, builder, signature, arguments)
        return getattr(builder, instruction)(*operands, flags=("contract",))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction)
    _define(getattr(operator, f"i{_name}"), _instruction)
