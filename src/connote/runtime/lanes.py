"""Explicit vector instructions for numba kernels, written as Python arithmetic.

A function marked `@vector_code` runs once, while its caller compiles. Its operators emit LLVM
instructions, so its plain Python loops are unrolled; only those over `code` run later.
Nothing here checks bounds: `code.slices` needs rows of a `padded` width.
"""

import functools
import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LINE = 16  # floats in a cache line, and in the widest vector
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127


def padded(dim: int) -> int:
    """The width of a row: whole cache lines."""
    return math.ceil(dim / LINE) * LINE


def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A float32 matrix that starts on a cache line."""
    spare = np.zeros(rows * width + LINE, np.float32)
    skip = -spare.ctypes.data // spare.itemsize % LINE
    return spare[skip : skip + rows * width].reshape(rows, width)


def _operator(instruction: str) -> Callable[["Lanes", Any], "Lanes"]:
    def apply(left: "Lanes", right: Any) -> "Lanes":
        emit = getattr(left.code.builder, instruction)
        # "contract" lets a product and a sum fuse, and allows no reordering.
        return Lanes(left.code, emit(left.value, left.code.spread(right).value, flags=["contract"]))

    return apply


class Lanes:
    """One vector register of float32."""

    def __init__(self, code: "Code", value: ir.Value) -> None:
        self.code, self.value = code, value

    __add__, __sub__ = _operator("fadd"), _operator("fsub")
    __mul__, __truediv__ = _operator("fmul"), _operator("fdiv")

    def __getitem__(self, lane: int) -> ir.Value:
        return self.code.builder.extract_element(self.value, _INT(lane))

    def where(self, chosen: ir.Value, otherwise: Any = 0.0) -> "Lanes":
        other = self.code.spread(otherwise).value
        return Lanes(self.code, self.code.builder.select(chosen, self.value, other))

    def clip(self, limit: float) -> "Lanes":
        """Keep within plus and minus `limit`. NaN stays NaN."""
        result = self
        for within, bound in (("<", limit), (">", -limit)):
            edge = self.code.spread(bound)
            inside = self.code.builder.fcmp_unordered(within, result.value, edge.value)
            result = result.where(inside, edge)
        return result

    def inverse_root(self) -> "Lanes":
        builder, kind = self.code.builder, self.value.type
        root = self.code.call(f"llvm.sqrt.v{kind.count}f32", kind, self.value, fastmath=["fast"])
        return Lanes(self.code, builder.fdiv(kind(1.0), root, flags=["fast"]))

    def exp(self) -> "Lanes":
        """e to this power, to 4e-6 relative, for values within plus and minus 80."""
        builder, whole = self.code.builder, self.code.integers
        rounder = 1.5 * 2**_MANTISSA_BITS + _EXPONENT_BIAS  # leaves the exponent in the low bits
        shifted = self * (1 / math.log(2)) + rounder
        rest = self - (shifted - rounder) * math.log(2)
        exponent = builder.shl(builder.bitcast(shifted.value, whole), whole(_MANTISSA_BITS))
        power = Lanes(self.code, builder.bitcast(exponent, self.value.type))
        return rest._polynomial([1 / math.factorial(n) for n in range(6)]) * power

    def log(self) -> "Lanes":
        """The natural logarithm of positive values, to 2e-5 absolute."""
        builder, whole, kind = self.code.builder, self.code.integers, self.value.type
        bits, shift = builder.bitcast(self.value, whole), whole(_MANTISSA_BITS)
        exponent = builder.sub(builder.lshr(bits, shift), whole(_EXPONENT_BIAS))
        rest = builder.bitcast(builder.sub(bits, builder.shl(exponent, shift)), kind)
        ratio = (Lanes(self.code, rest) - 1.0) / (Lanes(self.code, rest) + 1.0)
        series = ratio * (ratio * ratio)._polynomial([2, 2 / 3, 2 / 5, 2 / 7])
        return Lanes(self.code, builder.sitofp(exponent, kind)) * math.log(2) + series

    def _polynomial(self, coefficients: Sequence[float]) -> "Lanes":
        result = self.code.spread(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            result = result * self + coefficient
        return result


class Row:
    """A row of a matrix; `row[k]` is the vector that starts at column k."""

    def __init__(self, code: "Code", pointer: ir.Value) -> None:
        self.code, self.pointer = code, pointer

    def __add__(self, columns: ir.Value | int) -> "Row":
        columns = _INT(columns) if isinstance(columns, int) else columns
        return Row(self.code, self.code.builder.gep(self.pointer, [columns]))

    def __getitem__(self, column: ir.Value) -> Lanes:
        return Lanes(self.code, self.code.builder.load(self._vector_at(column), align=4))

    def __setitem__(self, column: ir.Value | int, lanes: Lanes) -> None:
        self.code.builder.store(lanes.value, self._vector_at(column), align=4)

    def at(self, column: int) -> ir.Value:
        return self.code.builder.load((self + column).pointer)

    def line(self) -> ir.Value:
        """The first `LINE` entries, however wide the processor's vectors are."""
        kind = ir.VectorType(self.pointer.type.pointee, LINE)
        return self.code.builder.load(
            self.code.builder.bitcast(self.pointer, kind.as_pointer()), align=4
        )

    def prefetch(self, column: ir.Value) -> None:
        # Asking for a row as its writer saves a second trip if another core holds it.
        self.code.prefetch((self + column).pointer, writing=True)

    def _vector_at(self, column: ir.Value | int) -> ir.Value:
        return self.code.builder.bitcast((self + column).pointer, self.code.floats.as_pointer())


class Matrix:
    """A C-ordered matrix of float32 or int32; `matrix[i]` is a `Row`."""

    def __init__(self, code: "Code", array: Any) -> None:
        self.code, self.first = code, Row(code, array.data)
        self.width = code.builder.extract_value(array.shape, 1)

    def __getitem__(self, row: ir.Value | int) -> Row:
        builder, row = self.code.builder, _INT(row) if isinstance(row, int) else row
        return self.first + builder.mul(builder.zext(row, self.width.type), self.width)


class Numbers:
    """A one-dimensional array; `numbers[i]` is one value."""

    def __init__(self, code: "Code", array: Any) -> None:
        self.code, self.pointer = code, array.data

    def __getitem__(self, place: ir.Value) -> ir.Value:
        return self.code.builder.load(self.code.builder.gep(self.pointer, [place]))


class Total:
    """A vector summed over the turns of a run-time loop."""

    def __init__(self, code: "Code") -> None:
        self.code, self.slot = code, cgutils.alloca_once_value(code.builder, code.floats(0.0))

    def add(self, lanes: Lanes) -> None:
        self.code.builder.store((self.lanes + lanes).value, self.slot)

    @property
    def lanes(self) -> Lanes:
        return Lanes(self.code, self.code.builder.load(self.slot))


class Code:
    """Emits instructions as wide as the processor that numba compiles for."""

    def __init__(self, context: Any, builder: ir.IRBuilder) -> None:
        features = context.codegen().magic_tuple()[2].split(",")
        if "+avx512f" in features:
            self.lanes = 16
        elif "+avx" in features:
            self.lanes = 8
        else:
            self.lanes = 4
        self.floats = ir.VectorType(_FLOAT, self.lanes)
        self.integers = ir.VectorType(_INT, self.lanes)
        self.context, self.builder = context, builder

    def slices(self, width: ir.Value) -> Iterator[ir.Value]:
        """Loop at run time over the first column of each vector in a row."""
        start, step = width.type(0), width.type(self.lanes)
        with cgutils.for_range_slice(self.builder, start, width, step) as (column, _):
            yield column

    def blocks(self, width: ir.Value, size: int) -> Iterator[list[ir.Value]]:
        """Like `slices`, for `size` vectors at a time, in rows of any width from `LINE` up.

        Vectors that would pass the row's end are moved back, so some columns come twice.
        """
        builder, kind = self.builder, width.type
        last, step = builder.sub(width, kind(self.lanes)), kind(size * self.lanes)
        with cgutils.for_range_slice(builder, kind(0), width, step) as (first, _):
            columns = [builder.add(first, kind(i * self.lanes)) for i in range(size)]
            yield [builder.select(builder.icmp_signed("<", c, last), c, last) for c in columns]

    def range(self, count: ir.Value) -> Iterator[ir.Value]:
        """Loop at run time from 0 up to `count`."""
        with cgutils.for_range(self.builder, count) as loop:
            yield loop.index

    def spread(self, value: Any) -> Lanes:
        """A Python number or a run-time float32 in every lane."""
        if isinstance(value, Lanes):
            return value
        if isinstance(value, ir.Value):
            return Lanes(self, self.pack([value] * self.lanes, self.floats))
        return Lanes(self, self.floats(float(value)))

    def pack(self, values: Sequence[Any], kind: ir.VectorType) -> ir.Value:
        """One value in each lane; lanes left over hold zero."""
        vector = kind(None)
        for lane, value in enumerate(values):
            value = value if isinstance(value, ir.Value) else kind.element(value)
            vector = self.builder.insert_element(vector, value, _INT(lane))
        return vector

    def sums(self, vectors: Sequence[Lanes]) -> Lanes:
        """Lane i holds the sum of all of `vectors[i]`: one tree of additions serves them all."""
        level, step = list(vectors), 1
        while step < self.lanes:
            if len(level) % 2:
                level.append(level[-1])
            kept = [i + self.lanes if i & step else i for i in range(self.lanes)]
            level = [
                self._shuffle(a, b, kept) + self._shuffle(a, b, [i ^ step for i in kept])
                for a, b in zip(level[::2], level[1::2], strict=True)
            ]
            step *= 2
        return level[0]

    def call(self, name: str, result: ir.Type, *arguments: ir.Value, **options: Any) -> ir.Value:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, arguments, **options)

    def prefetch(self, pointer: ir.Value, *, writing: bool = False) -> None:
        address = self.builder.bitcast(pointer, cgutils.voidptr_t)
        self.call("llvm.prefetch.p0", ir.VoidType(), address, _INT(int(writing)), _INT(3), _INT(1))

    def wrap(self, kind: Any, value: ir.Value) -> Any:
        """An argument as a `Matrix`, `Numbers`, a list, or one int32 or float32."""
        if isinstance(kind, types.Array):
            array = self.context.make_array(kind)(self.context, self.builder, value)
            return Numbers(self, array) if kind.ndim == 1 else Matrix(self, array)
        if isinstance(kind, types.Tuple | types.UniTuple):
            return [
                self.wrap(kind[i], self.builder.extract_value(value, i)) for i in range(len(kind))
            ]
        target = types.float32 if isinstance(kind, types.Float) else types.int32
        return self.context.cast(self.builder, value, kind, target)

    def _shuffle(self, a: Lanes, b: Lanes, order: list[int]) -> Lanes:
        return Lanes(self, self.builder.shuffle_vector(a.value, b.value, self.integers(order)))


def vector_code(emit: Callable[..., Any]) -> Any:
    """Make `emit(code, ...)` callable from kernels, without `code`. It gives a float32."""

    @functools.wraps(emit)
    def typed(typing_context: Any, *kinds: types.Type) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, _: Any, values: Any) -> ir.Value:
            code = Code(context, builder)
            result = emit(code, *map(code.wrap, kinds, values))
            return _FLOAT(0.0) if result is None else result

        return types.float32(*kinds), generate

    typed.__signature__ = inspect.signature(emit)  # type: ignore[attr-defined]
    return intrinsic(typed)


def _prefetch(typing_context: Any, array: types.Array, index: types.Integer) -> Any:
    """Start loading `array[index]` into the cache. An index out of bounds does no harm."""

    def generate(context: Any, builder: ir.IRBuilder, _: Any, values: Any) -> None:
        first = context.make_array(array)(context, builder, values[0]).data
        Code(context, builder).prefetch(builder.gep(first, [values[1]]))

    return types.void(array, types.intp), generate


prefetch: Any = intrinsic(_prefetch)
