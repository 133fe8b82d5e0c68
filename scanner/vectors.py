"""SIMD vectors for kernels whose inner loop is too short, or too wide, for LLVM to vectorise well.

A vector holds 64 bytes of an array's elements. LLVM splits it to fit the CPU, so the results are
the same on any. Indices count the elements of a contiguous array as if it were flat, unchecked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

BYTES = 64

# Each function takes types and gives a signature and its code. A kernel calls it with values.
intrinsic: Callable[..., Any] = extending.intrinsic


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.lanes = dtype, 8 * BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    element = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
    return builder.bitcast(element, context.get_value_type(Vector(array_type.dtype)).as_pointer())


@intrinsic
def lanes_of(_: Any, array: Any) -> Any:
    """How many of its elements a vector holds, as a constant that LLVM can see."""
    lanes = Vector(array.dtype).lanes
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, lanes)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=1)

    return Vector(array.dtype)(array, types.intp), code


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def code(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=1)

    return types.void(array, types.intp, Vector(array.dtype)), code


@intrinsic
def spread(_: Any, array: Any, index: Any) -> Any:
    """One element in every lane."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address, lane = _address(context, builder, array, *values), ir.IntType(32)
        vector = context.get_value_type(Vector(array.dtype))
        element = builder.load(builder.bitcast(address, vector.element.as_pointer()))
        first = builder.insert_element(vector(ir.Undefined), element, lane(0))
        return builder.shuffle_vector(first, first, ir.VectorType(lane, vector.count)(None))

    return Vector(array.dtype)(array, types.intp), code


def _operation(name: str) -> Callable[..., Any]:
    """One of LLVM's functions on vectors of one type."""

    def code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        vector = values[0].type
        kind = ir.FunctionType(vector, [vector] * len(values))
        full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), values)

    return code


@intrinsic
def larger(_: Any, a: Any, b: Any) -> Any:
    """Of signed integers or floats."""

    def code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        compare = builder.fcmp_ordered if isinstance(a.dtype, types.Float) else builder.icmp_signed
        return builder.select(compare(">", *values), *values)

    return a(a, a), code


@intrinsic
def smaller(_: Any, a: Any, b: Any) -> Any:
    """Of signed integers."""
    return a(a, a), _operation("smin")


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    """Of floats, or of integers, which wrap around."""
    name = "fadd" if isinstance(a.dtype, types.Float) else "add"
    return a(a, a), lambda _, builder, __, values: getattr(builder, name)(*values)


@intrinsic
def subtract(_: Any, a: Any, b: Any) -> Any:
    """Of floats."""
    return a(a, a), lambda _, builder, __, values: builder.fsub(*values)


@intrinsic
def plus(_: Any, a: Any, b: Any) -> Any:
    """Of signed integers. A sum stops at the end of their range."""
    return a(a, a), _operation("sadd.sat")


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, of floats."""
    return a(a, a, a), _operation("fmuladd")
