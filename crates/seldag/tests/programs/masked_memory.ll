; Masked and predicated accesses. An inactive lane points at memory that cannot be read or written.

target triple = "hexagon-unknown-linux-musl"

@a = global <4 x i32> <i32 1, i32 2, i32 3, i32 4>
@b = global <4 x i32> <i32 50, i32 60, i32 70, i32 80>
; Lanes 0, 2 and 3.
@mask = global i8 13
@three = global i32 3
@words = global [8 x i32] [i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17], align 32
@out = global <4 x i32> zeroinitializer
@nowhere = global ptr null
; Lanes 21, 3, 17 and 30, of five bits each.
@packed = global i24 1000565, align 4

define void @loads() {
  %a = load volatile <4 x i32>, ptr @a
  %mask = load volatile <4 x i1>, ptr @mask
  %r1 = call <4 x i32> @llvm.masked.load(ptr align 4 @words, <4 x i1> %mask, <4 x i32> %a)
  call void @expect.v4i32(<4 x i32> %r1, <4 x i32> <i32 10, i32 2, i32 12, i32 13>)
  %r2 = call <4 x i32> @llvm.masked.expandload(ptr @words, <4 x i1> %mask, <4 x i32> %a)
  call void @expect.v4i32(<4 x i32> %r2, <4 x i32> <i32 10, i32 2, i32 11, i32 12>)
  %pointers = getelementptr i32, ptr @words, <4 x i32> %a
  %holed = insertelement <4 x ptr> %pointers, ptr null, i32 1
  %r3 = call <4 x i32> @llvm.masked.gather(<4 x ptr> align 4 %holed, <4 x i1> %mask, <4 x i32> zeroinitializer)
  call void @expect.v4i32(<4 x i32> %r3, <4 x i32> <i32 11, i32 0, i32 13, i32 14>)
  %r4 = call <4 x i5> @llvm.masked.load(ptr @packed, <4 x i1> %mask, <4 x i5> splat (i5 9))
  call void @expect.v4i5(<4 x i5> %r4, <4 x i5> <i5 21, i5 9, i5 17, i5 30>)
  ret void
}

define void @stores() {
  %a = load volatile <4 x i32>, ptr @a
  %b = load volatile <4 x i32>, ptr @b
  %mask = load volatile <4 x i1>, ptr @mask
  store <4 x i32> %b, ptr @out
  call void @llvm.masked.store(<4 x i32> %a, ptr align 1 @out, <4 x i1> %mask)
  %r1 = load <4 x i32>, ptr @out
  call void @expect.v4i32(<4 x i32> %r1, <4 x i32> <i32 1, i32 60, i32 3, i32 4>)
  store <4 x i32> %b, ptr @out
  call void @llvm.masked.compressstore(<4 x i32> %a, ptr @out, <4 x i1> %mask)
  %r2 = load <4 x i32>, ptr @out
  call void @expect.v4i32(<4 x i32> %r2, <4 x i32> <i32 1, i32 3, i32 4, i32 80>)
  ; Of two lanes with one address, the later wins.
  store <4 x i32> %b, ptr @out
  %pointers = getelementptr i32, ptr @out, <4 x i32> <i32 3, i32 0, i32 1, i32 1>
  call void @llvm.masked.scatter(<4 x i32> %a, <4 x ptr> align 4 %pointers, <4 x i1> %mask)
  %r3 = load <4 x i32>, ptr @out
  call void @expect.v4i32(<4 x i32> %r3, <4 x i32> <i32 50, i32 4, i32 70, i32 1>)
  call void @llvm.masked.store(<4 x i5> <i5 7, i5 8, i5 31, i5 0>, ptr @packed, <4 x i1> %mask)
  %r4 = load <4 x i5>, ptr @packed
  call void @expect.v4i5(<4 x i5> %r4, <4 x i5> <i5 7, i5 3, i5 31, i5 0>)
  ret void
}

define void @inactive_lanes() {
  %a = load volatile <4 x i32>, ptr @a
  %mask = load volatile <4 x i1>, ptr @mask
  %null = load volatile ptr, ptr @nowhere
  %none = icmp eq <4 x i32> %a, zeroinitializer
  %r1 = call <4 x i32> @llvm.masked.load(ptr align 16 %null, <4 x i1> %none, <4 x i32> %a)
  call void @expect.v4i32(<4 x i32> %r1, <4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %r2 = call <4 x i32> @llvm.masked.expandload(ptr %null, <4 x i1> %none, <4 x i32> %a)
  call void @expect.v4i32(<4 x i32> %r2, <4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  call void @llvm.masked.store(<4 x i32> %a, ptr align 16 %null, <4 x i1> %none)
  call void @llvm.masked.compressstore(<4 x i32> %a, ptr %null, <4 x i1> %none)
  call void @llvm.vp.store(<4 x i32> %a, ptr %null, <4 x i1> %mask, i32 0)
  ret void
}

define void @predicated() {
  %a = load volatile <4 x i32>, ptr @a
  %b = load volatile <4 x i32>, ptr @b
  %mask = load volatile <4 x i1>, ptr @mask
  %length = load volatile i32, ptr @three
  %loaded = call <4 x i32> @llvm.vp.load(ptr @words, <4 x i1> %mask, i32 %length)
  %r1 = call <4 x i32> @llvm.vp.merge(<4 x i1> %mask, <4 x i32> %loaded, <4 x i32> %a, i32 %length)
  call void @expect.v4i32(<4 x i32> %r1, <4 x i32> <i32 10, i32 2, i32 12, i32 4>)
  %last = getelementptr i32, ptr @words, i32 7
  %r2 = call <4 x i32> @llvm.experimental.vp.strided.load(ptr %last, i32 -8, <4 x i1> splat (i1 true), i32 4)
  call void @expect.v4i32(<4 x i32> %r2, <4 x i32> <i32 17, i32 15, i32 13, i32 11>)
  %pointers = getelementptr i32, ptr @words, <4 x i32> %a
  %holed = insertelement <4 x ptr> %pointers, ptr null, i32 %length
  %gathered = call <4 x i32> @llvm.vp.gather(<4 x ptr> %holed, <4 x i1> %mask, i32 %length)
  %r3 = shufflevector <4 x i32> %gathered, <4 x i32> %a, <4 x i32> <i32 0, i32 2, i32 4, i32 4>
  call void @expect.v4i32(<4 x i32> %r3, <4 x i32> <i32 11, i32 13, i32 1, i32 1>)
  store <4 x i32> %b, ptr @out
  call void @llvm.vp.store(<4 x i32> %a, ptr @out, <4 x i1> %mask, i32 %length)
  %r4 = load <4 x i32>, ptr @out
  call void @expect.v4i32(<4 x i32> %r4, <4 x i32> <i32 1, i32 60, i32 3, i32 80>)
  call void @llvm.experimental.vp.strided.store(<4 x i32> %b, ptr @words, i64 8, <4 x i1> %mask, i32 %length)
  call void @llvm.vp.scatter(<4 x i32> %a, <4 x ptr> %holed, <4 x i1> %mask, i32 %length)
  %r5 = load <8 x i32>, ptr @words
  call void @expect.v8i32(<8 x i32> %r5, <8 x i32> <i32 50, i32 1, i32 12, i32 3, i32 70, i32 15, i32 16, i32 17>)
  ret void
}

define i32 @main() {
  call void @loads()
  call void @stores()
  call void @inactive_lanes()
  call void @predicated()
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

define void @expect.v4i32(<4 x i32> %got, <4 x i32> %wanted) {
  %left = bitcast <4 x i32> %got to i128
  %right = bitcast <4 x i32> %wanted to i128
  %same = icmp eq i128 %left, %right
  call void @expect(i1 %same)
  ret void
}

define void @expect.v4i5(<4 x i5> %got, <4 x i5> %wanted) {
  %left = bitcast <4 x i5> %got to i20
  %right = bitcast <4 x i5> %wanted to i20
  %same = icmp eq i20 %left, %right
  call void @expect(i1 %same)
  ret void
}

define void @expect.v8i32(<8 x i32> %got, <8 x i32> %wanted) {
  %left = bitcast <8 x i32> %got to i256
  %right = bitcast <8 x i32> %wanted to i256
  %same = icmp eq i256 %left, %right
  call void @expect(i1 %same)
  ret void
}
