; A static chain shifts no other argument, wherever it stands, and reaches its callee through a tail call.
@context = global i32 40

define i32 @plain(i32 %x, i32 %y) noinline {
  %difference = sub i32 %x, %y
  ret i32 %difference
}

define i32 @nested(i32 %x, ptr nest %outer, ...) noinline {
  %list = alloca [3 x ptr]
  call void @llvm.va_start(ptr %list)
  %y = va_arg ptr %list, i32
  %base = load i32, ptr %outer
  %difference = sub i32 %x, %y
  %sum = add i32 %base, %difference
  ret i32 %sum
}

@plain.address = global ptr @plain
@nested.address = global ptr @nested

define i32 @forward(i32 %x, ptr nest %outer, ...) noinline {
  %callee = load volatile ptr, ptr @nested.address
  %result = musttail call i32 (i32, ptr, ...) %callee(i32 %x, ptr nest %outer, ...)
  ret i32 %result
}

define i32 @main() {
  %callee = load volatile ptr, ptr @plain.address
  %five = call i32 %callee(ptr nest @context, i32 7, i32 2)
  %more = call i32 (i32, ptr, ...) @forward(i32 %five, ptr nest @context, i32 3)
  %status = xor i32 %more, 42
  ret i32 %status
}
