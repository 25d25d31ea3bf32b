"""Importing this makes compiled code stop the process when a signed integer overflows.

numba tells LLVM that this never happens, so where it does, the result depends on the CPU.
"""

from llvmlite import ir


def checked_operation(module, name, kind):
    label = f"checked_{name}_{kind}"
    if label not in module.globals:
        function = ir.Function(module, ir.FunctionType(kind, [kind, kind]), label)
        function.linkage = "internal"
        builder = ir.IRBuilder(function.append_basic_block())
        result = getattr(builder, f"s{name}_with_overflow")(*function.args)
        with builder.if_then(builder.extract_value(result, 1), likely=False):
            trap = module.declare_intrinsic("llvm.trap", fnty=ir.FunctionType(ir.VoidType(), []))
            builder.call(trap, [])
        builder.ret(builder.extract_value(result, 0))
    return module.globals[label]


def trapping(operation):
    def build(builder, x, y, name="", flags=()):
        if "nsw" not in flags:
            return operation(builder, x, y, name, flags)
        return builder.call(checked_operation(builder.module, operation.__name__, x.type), [x, y])

    return build


for each in (ir.IRBuilder.add, ir.IRBuilder.sub, ir.IRBuilder.mul):
    setattr(ir.IRBuilder, each.__name__, trapping(each))
