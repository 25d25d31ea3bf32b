"""From a function's typed statements to LLVM IR.

The statements are in SSA form, and nothing counts references, so a variable is just an LLVM value.
What has no short form here is left to numba.
"""

import operator
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir, lowering

from sts_lib.compiled.compiler import calls, ranges, scalars
from sts_lib.compiled.compiler.contexts import codes
from sts_lib.compiled.compiler.indexing import Array, is_contiguous, unsigned

_PAIR = ("pair_first", "pair_second")
_implementations: dict[Any, Any] = {}


class Lowering(lowering.Lower):
    def init(self) -> None:
        self.callees: list[calls.Lowered] = []
        self._values: dict[str, Any] = {}
        self._phis: list[tuple[Any, Any, Any]] = []
        self._upward_ranges: list[Any] = []
        self.pyapi = None

    def write(self, symbol: str, signature: Any) -> None:
        """Define the function in `self.module`."""
        self.function = calls.declare(self.context, self.module, symbol, signature)
        self.function.attributes.add("alwaysinline")
        self._result, self._exception, *self.fnargs = self.function.args
        entry = self.function.append_basic_block("entry")
        self.builder = llvm.IRBuilder(entry)
        order, ends = self._block_order(), {}
        self.blkmap = {label: self.function.append_basic_block(f"B{label}") for label in order}
        self.builder.branch(self.blkmap[self.firstblk])
        for label in order:
            self.builder.position_at_end(self.blkmap[label])
            for statement in self.blocks[label].body:
                self._lower_statement(statement)
            ends[label] = self.builder.block
        self._join_phis(ends)

    def _block_order(self) -> list[int]:
        """List the blocks in reverse postorder, in which a value is made before it is used."""
        order, seen = [], {self.firstblk}
        path = [self.firstblk]
        while path:
            targets = self.blocks[path[-1]].terminator.get_targets()
            if unseen := [label for label in targets if label not in seen]:
                seen.add(unseen[-1])
                path.append(unseen[-1])
            else:
                order.append(path.pop())
        return order[::-1]

    def _join_phis(self, ends: dict[int, Any]) -> None:
        for phi, kind, choice in self._phis:
            for label, variable in zip(choice.incoming_blocks, choice.incoming_values, strict=True):
                self.builder.position_before(ends[label].terminator)
                is_unset = variable is ir.UNDEFINED
                value = phi.type(None) if is_unset else self._cast_var(variable, kind)
                phi.add_incoming(value, ends[label])

    def _lower_statement(self, statement: Any) -> None:
        self.loc = statement.loc
        if isinstance(statement, ir.Assign):
            name = statement.target.name
            self._values[name] = self.lower_assign(self.typeof(name), statement)
        elif isinstance(statement, ir.Return):
            result = self._cast_var(statement.value, self.fndesc.restype)
            self.builder.store(result, self._result)
            self.builder.ret(calls.SUCCESS)
        elif isinstance(statement, ir.SetItem):
            self._set_item(statement, statement.index)
        elif isinstance(statement, ir.StaticSetItem) and self._counts_up(statement, "target"):
            self._set_item(statement, statement.index_var)
        else:
            self.lower_inst(statement)

    def loadvar(self, name: str) -> Any:
        return self._values[name]

    def lower_expr(self, result_kind: Any, expression: Any) -> Any:
        if expression.op == "phi":
            phi = self.builder.phi(self.context.get_value_type(result_kind))
            self._phis.append((phi, result_kind, expression))
            return phi
        if expression.op == "getitem":
            return self._get_item(result_kind, expression, expression.index)
        if expression.op == "static_getitem" and self._counts_up(expression, "value"):
            return self._get_item(result_kind, expression, expression.index_var)
        if expression.op == "getattr" and expression.attr == "shape":
            return self._array(expression.value).field("shape")
        if (
            expression.op == "getiter"
            and self.loadvar(expression.value.name) in self._upward_ranges
        ):
            return ranges.upward_iterator(self.builder, self.loadvar(expression.value.name))
        if expression.op == "iternext" and self.typeof(expression.value.name) == ranges.ITERATOR:
            return ranges.next_number(self.builder, self.loadvar(expression.value.name))
        if expression.op in _PAIR:
            pair = self.loadvar(expression.value.name)
            return self.builder.extract_value(pair, _PAIR.index(expression.op))
        return super().lower_expr(result_kind, expression)

    def lower_binop(self, result_kind: Any, expression: Any, operation: Any) -> Any:
        if operation in (operator.pow, operator.ipow):  # It alone gains from a constant operand.
            return super().lower_binop(result_kind, expression, operation)
        signature = self.fndesc.calltypes[expression]
        operands = list(map(self._cast_var, (expression.lhs, expression.rhs), signature.args))
        if operation is operator.contains and isinstance(signature.args[0], types.UniTuple):
            return scalars.contains(self.context, self.builder, signature.args, *operands)
        key = (operation, codes(signature.args))
        if key not in _implementations:
            typing = self.context.typing_context
            function = typing.resolve_value_type(operation)
            found = function.get_call_type(typing, signature.args, {})
            _implementations[key] = self.context.get_function(function, found)
        result = _implementations[key](self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, result_kind)

    def _lower_call_normal(self, function: Any, expression: Any, signature: Any) -> Any:
        def arguments() -> list[Any]:
            return self.fold_call_args(function, signature, expression.args, expression.vararg, ())

        builtin, result_kind = getattr(function, "typing_key", None), signature.return_type
        if isinstance(function, calls.FunctionType):
            return self._call(function.function.lowered(signature.args), arguments())
        if scalars.signature_of(self.context.typing_context, function, signature.args):
            return scalars.apply(self.context, self.builder, function, result_kind, arguments())
        if builtin is len and isinstance(signature.args[0], types.Array):
            return self._array(expression.args[0]).field("shape", 0)
        if builtin is range and result_kind == ranges.RANGE and len(signature.args) < 3:
            self._upward_ranges.append(ranges.upward(self.builder, arguments()))
            return self._upward_ranges[-1]
        return super()._lower_call_normal(function, expression, signature)

    def _call(self, callee: calls.Lowered, arguments: list[Any]) -> Any:
        self.callees.append(callee)
        builder = self.builder
        status, result = calls.call(self.context, builder, callee, self._exception, arguments)
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", status, calls.SUCCESS)):
            builder.ret(status)
        return result

    def _array(self, variable: Any) -> Array:
        name = variable.name
        return Array(self.context, self.builder, self.typeof(name), self.loadvar(name))

    def _counts_up(self, access: Any, role: str) -> bool:
        """Tell whether a constant index is into an array, and from its start."""
        indices = access.index if isinstance(access.index, tuple) else (access.index,)
        is_array = isinstance(self.typeof(getattr(access, role).name), types.Array)
        return is_array and all(isinstance(index, int) and index >= 0 for index in indices)

    def _integers(self, index: Any) -> list[Any]:
        """List an index's parts, or none if some part is no integer."""
        kind, value = self.typeof(index.name), self.loadvar(index.name)
        kinds = list(kind) if isinstance(kind, types.BaseTuple) else [kind]
        if not all(isinstance(each, types.Integer) for each in kinds):
            return []
        is_tuple = isinstance(kind, types.BaseTuple)
        values = cgutils.unpack_tuple(self.builder, value, len(kinds)) if is_tuple else [value]
        parts = zip(values, kinds, strict=True)
        return [self.context.cast(self.builder, *part, types.intp) for part in parts]

    def _get_item(self, result_kind: Any, access: Any, index: Any) -> Any:
        array, signature = self._array(access.value), self.fndesc.calltypes[access]
        indices = self._integers(index) if is_contiguous(array.kind) else None
        if indices and len(indices) == array.kind.ndim:
            result = array.item(indices)
        elif indices and array.kind.ndim == 2:
            result = array.row(indices[0], signature.return_type)
        elif indices == [] and array.kind.ndim == 1 and signature.args[1] == types.slice2_type:
            result = array.slice(self.loadvar(index.name))
        else:
            signature = signature.replace(args=(signature.args[0], unsigned(signature.args[1])))
            return self.lower_getitem(result_kind, access, access.value, index, signature)
        return self.context.cast(self.builder, result, signature.return_type, result_kind)

    def _set_item(self, statement: Any, index: Any) -> None:
        array, signature = self._array(statement.target), self.fndesc.calltypes[statement]
        array_kind, index_kind, item_kind = signature.args
        indices = self._integers(index) if is_contiguous(array.kind) else None
        if indices and len(indices) == array.kind.ndim:
            item = self._cast_var(statement.value, item_kind)
            array.set_item(
                indices, self.context.cast(self.builder, item, item_kind, array.kind.dtype)
            )
        else:
            signature = signature.replace(args=(array_kind, unsigned(index_kind), item_kind))
            self.lower_setitem(statement.target, index, statement.value, signature)
