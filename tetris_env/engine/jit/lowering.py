"""Shorter LLVM code for what kernels mostly do: arithmetic, and indexing arrays and records.

Unlike in NumPy, a negative index does not count from the end. With bounds checks on, it is an error.
"""

from typing import Any

from llvmlite.ir import VectorType
from numba import types
from numba.core import cgutils, ir, lowering

from tetris_env.engine.jit.records import CACHE_LINE


def element_pointer(context: Any, builder: Any, kind: Any, array: Any, index: list[Any], check: bool) -> Any:
    """The address of an element of a C-contiguous array, given an `intp` for each axis."""
    fields, offset = context.data_model_manager[kind], None
    for axis, position in enumerate(index):
        if offset is not None or check:
            length = builder.extract_value(array, [fields.get_field_position("shape"), axis])
        if check:
            cgutils.do_boundscheck(context, builder, position, length, axis)
        offset = position if offset is None else builder.add(builder.mul(offset, length), position)
    return builder.gep(builder.extract_value(array, fields.get_field_position("data")), [offset])


def index_values(context: Any, builder: Any, kind: Any, index: Any) -> list[Any]:
    """An integer or a tuple of them, as `element_pointer` takes it."""
    parts = cgutils.unpack_tuple(builder, index) if isinstance(kind, types.BaseTuple) else [index]
    return [context.cast(builder, *each, types.intp) for each in zip(parts, _parts(kind), strict=True)]


def _parts(kind: Any) -> tuple[Any, ...]:
    return tuple(kind) if isinstance(kind, types.BaseTuple) else (kind,)


def _is_element(array: Any, index: Any) -> bool:
    is_contiguous = isinstance(array, types.Array) and array.layout == "C"
    parts = _parts(index)
    return is_contiguous and len(parts) == array.ndim and all(isinstance(p, types.Integer) for p in parts)


class KernelLowering(lowering.Lower):  # type: ignore[misc]
    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        # LLVM would inline any that is called once, and large ones compile slowly.
        if not description.inline:
            self.function.attributes.add("noinline")
            # Else a spilled vector can lie across two cache lines, and one process in four runs slower.
            kinds = map(self.context.get_value_type, description.typemap.values())
            if any(isinstance(kind, VectorType) for kind in kinds):
                self.function.attributes.alignstack = CACHE_LINE

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        kind = self.typeof(array.name)
        if not _is_element(kind, self.typeof(index.name)):
            return super().lower_getitem(result, expression, array, index, signature)
        value = self.context.unpack_value(self.builder, kind.dtype, self._pointer(array, index))
        return self.context.cast(self.builder, value, kind.dtype, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        kind = self.typeof(array.name)
        if not _is_element(kind, self.typeof(index.name)):
            return super().lower_setitem(array, index, value, signature)
        element = self._as(value, kind.dtype)
        return self.context.pack_value(self.builder, kind.dtype, element, self._pointer(array, index))

    def lower_binop(self, result: Any, expression: Any, operator: Any) -> Any:
        """Numba would type the operation again, up to four times."""
        signature = self.fndesc.calltypes[expression]
        operands = self._as(expression.lhs, signature.args[0]), self._as(expression.rhs, signature.args[1])
        write = self.context.get_function(operator, signature)
        return self.context.cast(self.builder, write(self.builder, operands), signature.return_type, result)

    def lower_expr(self, result: Any, expression: ir.Expr) -> Any:
        if expression.op == "getattr" and isinstance(result, types.NestedArray):
            owner = self.typeof(expression.value.name)
            if isinstance(owner, types.Record):
                return self._field_array(
                    result, self.loadvar(expression.value.name), owner.offset(expression.attr)
                )
        return super().lower_expr(result, expression)

    def _field_array(self, kind: Any, record: Any, offset: int) -> Any:
        """All but the address of a record's array is constant."""
        fields, layout = self.context.data_model_manager[kind], self.context.get_value_type(kind)
        constants = {
            "nitems": kind.nitems,
            "itemsize": kind.size,
            "shape": list(kind.shape),
            "strides": list(kind.strides),
        }
        values = [None] * fields.field_count
        for name, value in constants.items():
            values[fields.get_field_position(name)] = value
        data = cgutils.get_record_member(self.builder, record, offset, self.context.get_data_type(kind.dtype))
        return self.builder.insert_value(layout(values), data, fields.get_field_position("data"))

    def _as(self, variable: Any, kind: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self.typeof(variable.name), kind)

    def _pointer(self, array: Any, index: Any) -> Any:
        context, builder = self.context, self.builder
        positions = index_values(context, builder, self.typeof(index.name), self.loadvar(index.name))
        kind, value = self.typeof(array.name), self.loadvar(array.name)
        return element_pointer(context, builder, kind, value, positions, context.enable_boundscheck)
