"""SIMD vectors for kernels whose inner loop is too short, or too wide, for LLVM to vectorise well.

A vector holds 64 bytes of an array's elements. LLVM splits it to fit the CPU, so the results are
the same on any with a fused multiply-add. Indices count the elements of a contiguous array as if it
were flat, unchecked.
"""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

BYTES = 64
AHEAD = 8  # steps of a loop by which a `prefetch` should lead the use of its element
ROWS = 12  # of a matrix that are multiplied at a time

# Each function takes types and gives a signature and its code. A kernel calls it with values.
intrinsic: Callable[..., Any] = extending.intrinsic


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An empty array that starts on a cache line, so that none of its vectors lies across two."""
    size = prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + BYTES, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % BYTES)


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
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring an element into the cache. Any index is safe."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        element = builder.bitcast(builder.gep(data, values[1:]), cgutils.voidptr_t)
        arguments = [element, *map(cgutils.int32_t, (0, 3, 1))]  # to read, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [x.type for x in arguments])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch")
        builder.call(function, arguments)

    return types.void(array, types.intp), code


def _spread(builder: Any, address: Any) -> Any:
    vector, lane = address.type.pointee, ir.IntType(32)
    element = builder.load(builder.bitcast(address, vector.element.as_pointer()))
    first = builder.insert_element(vector(ir.Undefined), element, lane(0))
    return builder.shuffle_vector(first, first, ir.VectorType(lane, vector.count)(None))


@intrinsic
def spread(_: Any, array: Any, index: Any) -> Any:
    """One element in every lane."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _spread(builder, _address(context, builder, array, *values))

    return Vector(array.dtype)(array, types.intp), code


@intrinsic
def shifted(_: Any, a: Any, b: Any) -> Any:
    """The lanes of a from its second, and then the first of b."""

    def code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        lanes = ir.VectorType(ir.IntType(32), a.lanes)(list(range(1, a.lanes + 1)))
        return builder.shuffle_vector(*values, lanes)

    return a(a, a), code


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
def multiply_rows(_: Any, x: Any, y: Any, panels: Any, x_at: Any, y_at: Any, panel: Any) -> Any:
    """Set a vector in each of ROWS rows of y to panels[panel, 0] + x's row @ panels[panel, 1:].

    The rows start at `x_at` and `y_at`. Their sums stay in registers, where AVX2 can keep half.
    """

    def code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = list(zip(signature.args[:3], values[:3], strict=True))
        (*_, n), (*_, width), (_, height, _) = (
            cgutils.unpack_tuple(builder, context.make_array(kind)(context, builder, array).shape)
            for kind, array in arrays
        )

        def address(array: int, start: Any, row: int, length: Any) -> Any:
            index = builder.add(start, builder.mul(length, length.type(row)))
            return _address(context, builder, *arrays[array], index)

        bias = address(2, n.type(0), Vector(x.dtype).lanes, builder.mul(values[5], height))
        together = ROWS if "+avx512f" in context.codegen().magic_tuple()[2] else ROWS // 2
        for rows in np.arange(ROWS).reshape(-1, together).tolist():
            sums = [cgutils.alloca_once_value(builder, builder.load(bias, align=1)) for _ in rows]
            with cgutils.for_range(builder, height, start=n.type(1)) as loop:
                weights = builder.load(builder.gep(bias, [loop.index]), align=1)
                column = builder.add(values[3], builder.sub(loop.index, n.type(1)))
                for row, total in zip(rows, sums, strict=True):
                    own = _spread(builder, address(0, column, row, n))
                    terms = own, weights, builder.load(total)
                    builder.store(_operation("fmuladd")(context, builder, None, terms), total)
            for row, total in zip(rows, sums, strict=True):
                builder.store(builder.load(total), address(1, values[4], row, width), align=1)

    return types.void(x, y, panels, types.intp, types.intp, types.intp), code
