"""Teaches Numba the operations of `lanes` as LLVM vector code, which LLVM fits to any processor."""

import inspect
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from tetris_env.engine.jit.compiler import Function
from tetris_env.engine.jit.lowering import element_pointer, index_values

LANES = 16
BYTES = 4 * LANES

_I32 = ir.IntType(32)
_INTS, _FLOATS = ir.VectorType(_I32, LANES), ir.VectorType(ir.FloatType(), LANES)
_BYTES = ir.VectorType(ir.IntType(8), BYTES)


def _all(number: int) -> Any:
    return _INTS([number] * LANES)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(name=f"Lanes[{element}]")


INT_LANES, FLOAT_LANES = LanesType(types.int32), LanesType(types.float32)


@register_model(LanesType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, _FLOATS if kind == FLOAT_LANES else _INTS)


def _common(*kinds: Any) -> LanesType:
    """The lanes that a mix of lanes, numbers and arrays works in."""
    elements = (getattr(kind, "element", getattr(kind, "dtype", kind)) for kind in kinds)
    return FLOAT_LANES if any(isinstance(element, types.Float) for element in elements) else INT_LANES


class _Call:
    """One use of an operation, with what is needed to write its code."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.kinds, self.values = context, builder, signature.args, values

    def lanes(self, *positions: int) -> list[Any]:
        """The arguments at these positions as lanes of one type, numbers spread over all sixteen."""
        element = _common(*(self.kinds[position] for position in positions)).element
        return [self._spread(position, element) for position in positions]

    def _spread(self, position: int, element: Any) -> Any:
        kind, value = self.kinds[position], self.values[position]
        if isinstance(kind, LanesType):
            return value if kind.element == element else self.builder.sitofp(value, _FLOATS)
        number = self.context.cast(self.builder, value, kind, element)
        empty = ir.VectorType(number.type, LANES)(ir.Undefined)
        return self.builder.shuffle_vector(
            self.builder.insert_element(empty, number, _I32(0)), empty, _INTS(None)
        )

    def flags(self) -> Any:
        return self.builder.icmp_signed("!=", self.values[0], _INTS(None))

    def compare(self, symbol: str, first: Any, second: Any) -> Any:
        compare = self.builder.fcmp_ordered if first.type == _FLOATS else self.builder.icmp_signed
        return compare(symbol, first, second)

    def llvm(self, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, f"llvm.{name}")
        return self.builder.call(function, arguments, **options)

    def x86_lacks(self, feature: str) -> bool:
        triple, _, features = self.context.codegen().magic_tuple()
        return triple.startswith("x86_64") and f"+{feature}" not in features.split(",")

    def address(self, length: int = LANES, *, accessed: bool = True) -> Any:
        """Where the C-contiguous array in the first argument has the elements that the second one indexes."""
        context, builder, (kind, index_kind) = self.context, self.builder, self.kinds[:2]
        array, index = self.values[0], index_values(context, builder, index_kind, self.values[1])
        checked = accessed and context.enable_boundscheck
        if checked:
            last = [*index[:-1], builder.add(index[-1], index[-1].type(length - 1))]
            element_pointer(context, builder, kind, array, last, check=True)
        pointer = element_pointer(context, builder, kind, array, index, checked)
        return builder.bitcast(pointer, ir.VectorType(context.get_data_type(kind.dtype), length).as_pointer())


def _register(function: Any, result: Callable[..., Any], write: Callable[[_Call], Any], *kinds: Any) -> None:
    def typer(*arguments: Any) -> Any:
        return result(*arguments)

    typer.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda context: typer)
    for combination in kinds:
        lower_builtin(function, *combination)(lambda *call: write(_Call(*call)))


def _operation(result: Any, write: Callable[[_Call], Any]) -> Callable[[Function], Function]:
    """Return a decorator that makes a function compile to `write`. `result` types it, or is its type."""

    def decorate(function: Function) -> Function:
        typer = (lambda *kinds: result) if isinstance(result, types.Type) else result
        _register(function, typer, write, [types.Any] * len(inspect.signature(function).parameters))
        return function

    return decorate


def _binary(function: Any, result: Callable[..., Any], write: Callable[[_Call], Any]) -> None:
    def typer(first: Any, second: Any) -> Any:
        return (
            result(first, second) if isinstance(first, LanesType) or isinstance(second, LanesType) else None
        )

    scalars = (types.Number, types.Boolean)
    pairs = [(LanesType, kind) for kind in (LanesType, *scalars)] + [(kind, LanesType) for kind in scalars]
    _register(function, typer, write, *pairs)


def _arithmetic(instruction: str) -> Callable[[_Call], Any]:
    def write(call: _Call) -> Any:
        first, second = call.lanes(0, 1)
        return getattr(call.builder, "f" * (first.type == _FLOATS) + instruction)(first, second)

    return write


def _comparison(symbol: str) -> Callable[[_Call], Any]:
    return lambda call: call.builder.zext(call.compare(symbol, *call.lanes(0, 1)), _INTS)


def _extreme(symbol: str) -> Callable[[_Call], Any]:
    def write(call: _Call) -> Any:
        first, second = call.lanes(0, 1)
        return call.builder.select(call.compare(symbol, first, second), first, second)

    return write


def _shift(instruction: str) -> Callable[[_Call], Any]:
    def write(call: _Call) -> Any:
        value, count = call.lanes(0, 1)
        in_range = call.builder.icmp_unsigned("<", count, _all(32))
        return call.builder.select(in_range, getattr(call.builder, instruction)(value, count), _INTS(None))

    return write


def _load(call: _Call) -> Any:
    value = call.builder.load(call.address(), align=1)
    return call.builder.zext(value, _INTS) if call.kinds[0].dtype == types.uint8 else value


def _store(call: _Call) -> Any:
    call.builder.store(call.lanes(2)[0], call.address(), align=1)
    return call.context.get_dummy_value()


def _unpack_bits(call: _Call) -> Any:
    builder, word = call.builder, call.values[2]
    if call.x86_lacks("avx512bw"):  # Where the word has other uses, LLVM would take out one bit at a time.
        eight = builder.bitcast(word, ir.VectorType(ir.IntType(8), 8))
        places = ir.VectorType(_I32, BYTES)([bit // 8 for bit in range(BYTES)])
        masks = _BYTES([1 << bit % 8 for bit in range(BYTES)])
        masked = builder.and_(builder.shuffle_vector(eight, eight, places), masks)
        bits = builder.icmp_unsigned("==", masked, masks)
    else:
        bits = builder.bitcast(word, ir.VectorType(ir.IntType(1), BYTES))
    builder.store(builder.zext(bits, _BYTES), call.address(BYTES), align=1)
    return call.context.get_dummy_value()


def _prefetch(call: _Call) -> Any:
    address = call.builder.bitcast(call.address(1, accessed=False), cgutils.voidptr_t)
    # The numbers mean: to read, into all caches, data.
    call.llvm("prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))
    return call.context.get_dummy_value()


def _count_ones(call: _Call) -> Any:
    builder, value = call.builder, call.values[0]
    if not call.x86_lacks("avx512vpopcntdq"):
        return call.llvm("ctpop.v16i32", _INTS, value)
    # One multiplication adds up a lane's four bytes, where LLVM would shuffle them five times.
    in_bytes = call.llvm("ctpop.v64i8", _BYTES, builder.bitcast(value, _BYTES))
    return builder.lshr(builder.mul(builder.bitcast(in_bytes, _INTS), _all(0x01010101)), _all(24))


def _leading_zeros(call: _Call) -> Any:
    builder, value = call.builder, call.values[0]
    if not call.x86_lacks("avx512cd"):
        return call.llvm("ctlz.v16i32", _INTS, value, cgutils.false_bit)
    # A float's exponent is the place of the top bit. The bit after it is cleared, so nothing rounds up.
    sparse = builder.and_(value, builder.not_(builder.lshr(value, _all(1))))
    sign_and_exponent = builder.lshr(builder.bitcast(builder.sitofp(sparse, _FLOATS), _INTS), _all(23))
    count = builder.sub(_all(127 + 31), sign_and_exponent)
    return call.llvm("smin.v16i32", _INTS, call.llvm("smax.v16i32", _INTS, count, _all(0)), _all(32))


def _flag_bits(call: _Call) -> Any:
    return call.builder.bitcast(call.flags(), ir.IntType(LANES))


def _lowest_bit(call: _Call) -> Any:
    number = call.context.cast(call.builder, call.values[0], call.kinds[0], types.int64)
    return call.builder.cttz(number, cgutils.false_bit)


def _bit_count(call: _Call) -> Any:
    return call.builder.ctpop(call.context.cast(call.builder, call.values[0], call.kinds[0], types.int64))


def _reduction(combine: Callable[[_Call, Any, Any], Any]) -> Callable[[_Call], Any]:
    def write(call: _Call) -> Any:
        value = call.values[0]
        for half in (8, 4, 2, 1):
            other = call.builder.shuffle_vector(value, value, _INTS([lane ^ half for lane in range(LANES)]))
            value = combine(call, value, other)
        return call.builder.extract_element(value, _I32(0))

    return write


for _name in ("add", "sub", "mul", "and_", "or_", "xor"):
    _binary(getattr(operator, _name), _common, _arithmetic(_name))
for _name, _symbol in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _binary(getattr(operator, _name), lambda *kinds: INT_LANES, _comparison(_symbol))
_register(
    operator.invert,
    lambda kind: kind if kind == INT_LANES else None,
    lambda call: call.builder.not_(call.values[0]),
    [LanesType],
)

load = _operation(lambda array, index: _common(array), _load)
store = _operation(
    lambda array, index, value: types.none if _common(value).element == array.dtype else None, _store
)
unpack_bits = _operation(types.none, _unpack_bits)
prefetch = _operation(types.none, _prefetch)
spread = _operation(_common, lambda call: call.lanes(0)[0])
lane_numbers = _operation(INT_LANES, lambda call: _INTS(list(range(LANES))))
as_float = _operation(FLOAT_LANES, lambda call: call.builder.sitofp(call.values[0], _FLOATS))
where = _operation(
    lambda flags, *choices: _common(*choices),
    lambda call: call.builder.select(call.flags(), *call.lanes(1, 2)),
)
larger = _operation(_common, _extreme(">"))
smaller = _operation(_common, _extreme("<"))
shift_left = _operation(INT_LANES, _shift("shl"))
shift_right = _operation(INT_LANES, _shift("lshr"))
count_ones = _operation(INT_LANES, _count_ones)
leading_zeros = _operation(INT_LANES, _leading_zeros)
first_set = _operation(
    types.int64,
    lambda call: call.builder.zext(call.builder.cttz(_flag_bits(call), cgutils.false_bit), ir.IntType(64)),
)
flag_bits = _operation(types.int64, lambda call: call.builder.zext(_flag_bits(call), ir.IntType(64)))
any_set = _operation(types.boolean, lambda call: cgutils.is_not_null(call.builder, _flag_bits(call)))
total = _operation(
    lambda kind: kind.element,
    _reduction(lambda call, a, b: (call.builder.fadd if a.type == _FLOATS else call.builder.add)(a, b)),
)
largest = _operation(
    lambda kind: kind.element,
    _reduction(lambda call, a, b: call.builder.select(call.compare(">", a, b), a, b)),
)
union = _operation(types.int32, _reduction(lambda call, a, b: call.builder.or_(a, b)))
from_next_lane = _operation(
    INT_LANES,
    lambda call: call.builder.shuffle_vector(call.values[0], _INTS(None), _INTS(list(range(1, LANES + 1)))),
)
lowest_bit = _operation(types.int64, _lowest_bit)
from_previous_lane = _operation(
    INT_LANES,
    lambda call: call.builder.shuffle_vector(call.values[0], _INTS(None), _INTS([LANES, *range(LANES - 1)])),
)
bit_count = _operation(types.int64, _bit_count)
