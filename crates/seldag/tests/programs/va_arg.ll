; The `va_arg` instruction, with arguments that straddle the last register.

target triple = "hexagon-unknown-linux-musl"

define void @mixed(i32 %named, ...) {
  %list = alloca [3 x ptr]
  call void @llvm.va_start(ptr %list)
  %r1 = va_arg ptr %list, i32
  call void @expect.i32(i32 %r1, i32 7)
  %r2 = va_arg ptr %list, i64
  call void @expect.i64(i64 %r2, i64 81985529216486895)
  %r3 = va_arg ptr %list, i8
  call void @expect.i8(i8 %r3, i8 -5)
  %r4 = va_arg ptr %list, i128
  call void @expect.i128(i128 %r4, i128 -1234567890123456789012345)
  %r5 = va_arg ptr %list, double
  call void @expect.double(double %r5, double 2.5)
  %r6 = va_arg ptr %list, <4 x i8>
  call void @expect.v4i8(<4 x i8> %r6, <4 x i8> <i8 1, i8 2, i8 3, i8 4>)
  %r7 = va_arg ptr %list, <3 x i32>
  call void @expect.v3i32(<3 x i32> %r7, <3 x i32> <i32 5, i32 6, i32 7>)
  %r8 = va_arg ptr %list, <8 x i16>
  call void @expect.v8i16(<8 x i16> %r8, <8 x i16> splat (i16 -300))
  %r9 = va_arg ptr %list, i32
  call void @expect.i32(i32 %r9, i32 9)
  call void @llvm.va_end(ptr %list)
  ret void
}

define void @several_parts(i32 %named, ...) {
  %list = alloca [3 x ptr]
  call void @llvm.va_start(ptr %list)
  %r1 = va_arg ptr %list, <3 x i32>
  call void @expect.v3i32(<3 x i32> %r1, <3 x i32> <i32 5, i32 6, i32 7>)
  %r2 = va_arg ptr %list, i32
  call void @expect.i32(i32 %r2, i32 7)
  %r3 = va_arg ptr %list, i64
  call void @expect.i64(i64 %r3, i64 81985529216486895)
  call void @llvm.va_end(ptr %list)
  ret void
}

define void @skipped_register(i32 %named, ...) {
  %list = alloca [3 x ptr]
  call void @llvm.va_start(ptr %list)
  %r1 = va_arg ptr %list, i32
  call void @expect.i32(i32 %r1, i32 7)
  %r2 = va_arg ptr %list, i32
  call void @expect.i32(i32 %r2, i32 7)
  %r3 = va_arg ptr %list, i32
  call void @expect.i32(i32 %r3, i32 7)
  %r4 = va_arg ptr %list, i32
  call void @expect.i32(i32 %r4, i32 7)
  %r5 = va_arg ptr %list, i64
  call void @expect.i64(i64 %r5, i64 81985529216486895)
  %r6 = va_arg ptr %list, i32
  call void @expect.i32(i32 %r6, i32 9)
  call void @llvm.va_end(ptr %list)
  ret void
}

define i32 @main() {
  call void (i32, ...) @mixed(i32 0, i32 7, i64 81985529216486895, i8 -5, i128 -1234567890123456789012345, double 2.5, <4 x i8> <i8 1, i8 2, i8 3, i8 4>, <3 x i32> <i32 5, i32 6, i32 7>, <8 x i16> splat (i16 -300), i32 9)
  call void (i32, ...) @several_parts(i32 0, <3 x i32> <i32 5, i32 6, i32 7>, i32 7, i64 81985529216486895)
  call void (i32, ...) @skipped_register(i32 0, i32 7, i32 7, i32 7, i32 7, i64 81985529216486895, i32 9)
  ret i32 0
}

; A failure exits with the number of its check.
@checks = global i32 0
declare void @exit(i32)

define void @expect(i1 %holds) {
  %before = load i32, ptr @checks
  %number = add i32 %before, 1
  store i32 %number, ptr @checks
  br i1 %holds, label %pass, label %fail
fail:
  call void @exit(i32 %number)
  unreachable
pass:
  ret void
}

define void @expect.i32(i32 %got, i32 %wanted) {
  %same = icmp eq i32 %got, %wanted
  call void @expect(i1 %same)
  ret void
}

define void @expect.i64(i64 %got, i64 %wanted) {
  %same = icmp eq i64 %got, %wanted
  call void @expect(i1 %same)
  ret void
}

define void @expect.i8(i8 %got, i8 %wanted) {
  %same = icmp eq i8 %got, %wanted
  call void @expect(i1 %same)
  ret void
}

define void @expect.i128(i128 %got, i128 %wanted) {
  %same = icmp eq i128 %got, %wanted
  call void @expect(i1 %same)
  ret void
}

define void @expect.double(double %got, double %wanted) {
  %left = bitcast double %got to i64
  %right = bitcast double %wanted to i64
  %same = icmp eq i64 %left, %right
  call void @expect(i1 %same)
  ret void
}

define void @expect.v4i8(<4 x i8> %got, <4 x i8> %wanted) {
  %left = bitcast <4 x i8> %got to i32
  %right = bitcast <4 x i8> %wanted to i32
  %same = icmp eq i32 %left, %right
  call void @expect(i1 %same)
  ret void
}

define void @expect.v3i32(<3 x i32> %got, <3 x i32> %wanted) {
  %left = bitcast <3 x i32> %got to i96
  %right = bitcast <3 x i32> %wanted to i96
  %same = icmp eq i96 %left, %right
  call void @expect(i1 %same)
  ret void
}

define void @expect.v8i16(<8 x i16> %got, <8 x i16> %wanted) {
  %left = bitcast <8 x i16> %got to i128
  %right = bitcast <8 x i16> %wanted to i128
  %same = icmp eq i128 %left, %right
  call void @expect(i1 %same)
  ret void
}
