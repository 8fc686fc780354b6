; The `llvm.vp.*` operations. With this mask and length, lanes 0 and 2 are enabled.

target triple = "hexagon-unknown-linux-musl"

@a = global <4 x i32> <i32 1, i32 2, i32 3, i32 4>
@b = global <4 x i32> <i32 50, i32 60, i32 70, i32 80>
; Lanes 0, 2 and 3.
@mask = global i8 13
@three = global i32 3

define void @arithmetic() {
  %a = load volatile <4 x i32>, ptr @a
  %b = load volatile <4 x i32>, ptr @b
  %mask = load volatile <4 x i1>, ptr @mask
  %length = load volatile i32, ptr @three
  %sum = call <4 x i32> @llvm.vp.add(<4 x i32> %a, <4 x i32> %b, <4 x i1> %mask, i32 %length)
  %r1 = call <4 x i32> @llvm.vp.merge(<4 x i1> %mask, <4 x i32> %sum, <4 x i32> zeroinitializer, i32 %length)
  call void @expect.v4i32(<4 x i32> %r1, <4 x i32> <i32 51, i32 0, i32 73, i32 0>)
  ; The disabled lanes divide by zero.
  %divisor = and <4 x i32> %a, splat (i32 1)
  %quotient = call <4 x i32> @llvm.vp.sdiv(<4 x i32> %b, <4 x i32> %divisor, <4 x i1> %mask, i32 %length)
  %most = call <4 x i32> @llvm.vp.smax(<4 x i32> %quotient, <4 x i32> splat (i32 55), <4 x i1> %mask, i32 %length)
  %narrow = call <4 x i8> @llvm.vp.trunc(<4 x i32> %most, <4 x i1> %mask, i32 %length)
  %r2 = shufflevector <4 x i8> %narrow, <4 x i8> poison, <2 x i32> <i32 0, i32 2>
  call void @expect.v2i8(<2 x i8> %r2, <2 x i8> <i8 55, i8 70>)
  %above = call <4 x i1> @llvm.vp.icmp(<4 x i32> %a, <4 x i32> splat (i32 2), metadata !"ugt", <4 x i1> splat (i1 true), i32 4)
  %r3 = call <4 x i32> @llvm.vp.select(<4 x i1> %above, <4 x i32> %a, <4 x i32> %b, i32 4)
  call void @expect.v4i32(<4 x i32> %r3, <4 x i32> <i32 50, i32 60, i32 3, i32 4>)
  %floats = call <4 x float> @llvm.vp.sitofp(<4 x i32> %a, <4 x i1> %mask, i32 %length)
  %negated = call <4 x float> @llvm.vp.fneg(<4 x float> %floats, <4 x i1> %mask, i32 %length)
  %fused = call <4 x float> @llvm.vp.fma(<4 x float> %floats, <4 x float> %floats, <4 x float> %negated, <4 x i1> %mask, i32 %length)
  %less = call <4 x i1> @llvm.vp.fcmp(<4 x float> %fused, <4 x float> %floats, metadata !"olt", <4 x i1> %mask, i32 %length)
  %r4 = shufflevector <4 x i1> %less, <4 x i1> poison, <2 x i32> <i32 0, i32 2>
  call void @expect.v2i1(<2 x i1> %r4, <2 x i1> <i1 true, i1 false>)
  ret void
}

define void @reductions() {
  %a = load volatile <4 x i32>, ptr @a
  %b = load volatile <4 x i32>, ptr @b
  %mask = load volatile <4 x i1>, ptr @mask
  %length = load volatile i32, ptr @three
  %r1 = call i32 @llvm.vp.reduce.add(i32 100, <4 x i32> %b, <4 x i1> %mask, i32 %length)
  call void @expect.i32(i32 %r1, i32 220)
  %r2 = call i32 @llvm.vp.reduce.mul(i32 5, <4 x i32> %a, <4 x i1> %mask, i32 %length)
  call void @expect.i32(i32 %r2, i32 15)
  %r3 = call i32 @llvm.vp.reduce.and(i32 -1, <4 x i32> %b, <4 x i1> %mask, i32 %length)
  call void @expect.i32(i32 %r3, i32 2)
  %r4 = call i32 @llvm.vp.reduce.smax(i32 -7, <4 x i32> %b, <4 x i1> %mask, i32 %length)
  call void @expect.i32(i32 %r4, i32 70)
  %r5 = call i32 @llvm.vp.reduce.umin(i32 9, <4 x i32> %a, <4 x i1> %mask, i32 0)
  call void @expect.i32(i32 %r5, i32 9)
  %floats = sitofp <4 x i32> %a to <4 x float>
  %r6 = call float @llvm.vp.reduce.fadd(float 0.5, <4 x float> %floats, <4 x i1> %mask, i32 %length)
  call void @expect.float(float %r6, float 4.5)
  %r7 = call float @llvm.vp.reduce.fmax(float 0.5, <4 x float> %floats, <4 x i1> %mask, i32 %length)
  call void @expect.float(float %r7, float 3.0)
  %large = icmp ugt <4 x i32> %a, splat (i32 1)
  %r8 = call i32 @llvm.vp.cttz.elts(<4 x i1> %large, i1 false, <4 x i1> %mask, i32 %length)
  call void @expect.i32(i32 %r8, i32 2)
  %r9 = call i32 @llvm.vp.cttz.elts(<4 x i1> zeroinitializer, i1 false, <4 x i1> %mask, i32 %length)
  call void @expect.i32(i32 %r9, i32 3)
  ret void
}

define void @prefixes() {
  %a = load volatile <4 x i32>, ptr @a
  %b = load volatile <4 x i32>, ptr @b
  %length = load volatile i32, ptr @three
  %reversed = call <4 x i32> @llvm.experimental.vp.reverse(<4 x i32> %a, <4 x i1> splat (i1 true), i32 %length)
  %r1 = shufflevector <4 x i32> %reversed, <4 x i32> %b, <4 x i32> <i32 0, i32 1, i32 2, i32 4>
  call void @expect.v4i32(<4 x i32> %r1, <4 x i32> <i32 3, i32 2, i32 1, i32 50>)
  %r2 = call <4 x i32> @llvm.experimental.vp.splice(<4 x i32> %a, <4 x i32> %b, i32 1, <4 x i1> splat (i1 true), i32 %length, i32 4)
  call void @expect.v4i32(<4 x i32> %r2, <4 x i32> <i32 2, i32 3, i32 50, i32 60>)
  %r3 = call <4 x i32> @llvm.experimental.vp.splice(<4 x i32> %a, <4 x i32> %b, i32 -1, <4 x i1> splat (i1 true), i32 %length, i32 4)
  call void @expect.v4i32(<4 x i32> %r3, <4 x i32> <i32 3, i32 50, i32 60, i32 70>)
  ret void
}

define i32 @main() {
  call void @arithmetic()
  call void @reductions()
  call void @prefixes()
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

define void @expect.v2i8(<2 x i8> %got, <2 x i8> %wanted) {
  %left = bitcast <2 x i8> %got to i16
  %right = bitcast <2 x i8> %wanted to i16
  %same = icmp eq i16 %left, %right
  call void @expect(i1 %same)
  ret void
}

define void @expect.v2i1(<2 x i1> %got, <2 x i1> %wanted) {
  %left = bitcast <2 x i1> %got to i2
  %right = bitcast <2 x i1> %wanted to i2
  %same = icmp eq i2 %left, %right
  call void @expect(i1 %same)
  ret void
}

define void @expect.i32(i32 %got, i32 %wanted) {
  %same = icmp eq i32 %got, %wanted
  call void @expect(i1 %same)
  ret void
}

define void @expect.float(float %got, float %wanted) {
  %left = bitcast float %got to i32
  %right = bitcast float %wanted to i32
  %same = icmp eq i32 %left, %right
  call void @expect(i1 %same)
  ret void
}
