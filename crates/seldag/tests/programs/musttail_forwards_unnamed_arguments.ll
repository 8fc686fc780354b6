; A variadic thunk passes on its unnamed arguments, in registers and on the stack, even after a call of its own.
@format = constant [33 x i8] c"%d %lld %.1f %d %d %d %d %d %.1f\00"
@wanted = constant [31 x i8] c"1 5000000000 2.5 3 4 5 6 7 8.5\00"
@text = global [64 x i8] zeroinitializer
@first = global i32 0

define void @noise(i32, i32, i32, i32, i32, i32, i32, i32) noinline {
  ret void
}

define i32 @thunk(ptr %this, ptr %format, ...) noinline {
  %list = alloca [3 x ptr]
  call void @llvm.va_start(ptr %list)
  %first = va_arg ptr %list, i32
  store i32 %first, ptr @first
  call void @noise(i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1)
  %whole = getelementptr i8, ptr %this, i32 -8
  %length = musttail call i32 (ptr, ptr, ...) @sprintf(ptr %whole, ptr %format, ...)
  ret i32 %length
}

define i32 @main() {
  call i32 (ptr, ptr, ...) @thunk(ptr getelementptr (i8, ptr @text, i32 8), ptr @format, i32 1, i64 5000000000,
                                  double 2.5, i32 3, i32 4, i32 5, i32 6, i32 7, double 8.5)
  %order = call i32 @strcmp(ptr @text, ptr @wanted)
  %first = load i32, ptr @first
  %differs = icmp ne i32 %order, 0
  %rest = xor i32 %first, 1
  %status = select i1 %differs, i32 2, i32 %rest
  ret i32 %status
}

declare i32 @sprintf(ptr, ptr, ...)
declare i32 @strcmp(ptr, ptr)
