; Rearranging and reducing vectors, fixed and scalable.
; scalar: it takes `vscale` to be one.

target triple = "hexagon-unknown-linux-musl"

@a = global <4 x i32> <i32 1, i32 2, i32 3, i32 4>
@b = global <4 x i32> <i32 50, i32 60, i32 70, i32 80>
; Lanes 0, 2 and 3.
@mask = global i8 13
@three = global i32 3
@far = global i32 1000000000
@halves = global <6 x i16> <i16 1, i16 2, i16 3, i16 4, i16 5, i16 6>
@floats = global <4 x float> <float 16777216.0, float 1.0, float 1.0, float -2.0>

define void @rearrange() {
  %a = load volatile <4 x i32>, ptr @a
  %b = load volatile <4 x i32>, ptr @b
  %mask = load volatile <4 x i1>, ptr @mask
  %r1 = call <4 x i32> @llvm.vector.reverse(<4 x i32> %a)
  call void @expect.v4i32(<4 x i32> %r1, <4 x i32> <i32 4, i32 3, i32 2, i32 1>)
  %r2 = call <4 x i32> @llvm.vector.splice.left(<4 x i32> %a, <4 x i32> %b, i32 1)
  call void @expect.v4i32(<4 x i32> %r2, <4 x i32> <i32 2, i32 3, i32 4, i32 50>)
  %r3 = call <4 x i32> @llvm.vector.splice.right(<4 x i32> %a, <4 x i32> %b, i32 1)
  call void @expect.v4i32(<4 x i32> %r3, <4 x i32> <i32 4, i32 50, i32 60, i32 70>)
  %r4 = call <8 x i32> @llvm.vector.interleave2(<4 x i32> %a, <4 x i32> %b)
  call void @expect.v8i32(<8 x i32> %r4, <8 x i32> <i32 1, i32 50, i32 2, i32 60, i32 3, i32 70, i32 4, i32 80>)
  %halves = load volatile <6 x i16>, ptr @halves
  %thirds = call {<2 x i16>, <2 x i16>, <2 x i16>} @llvm.vector.deinterleave3(<6 x i16> %halves)
  %first = extractvalue {<2 x i16>, <2 x i16>, <2 x i16>} %thirds, 0
  %third = extractvalue {<2 x i16>, <2 x i16>, <2 x i16>} %thirds, 2
  %r5 = call <6 x i16> @llvm.vector.interleave3(<2 x i16> %third, <2 x i16> %first, <2 x i16> %third)
  call void @expect.v6i16(<6 x i16> %r5, <6 x i16> <i16 3, i16 1, i16 3, i16 6, i16 4, i16 6>)
  %middle = call <2 x i16> @llvm.vector.extract(<6 x i16> %halves, i64 2)
  %r6 = call <6 x i16> @llvm.vector.insert(<6 x i16> %halves, <2 x i16> %middle, i64 4)
  call void @expect.v6i16(<6 x i16> %r6, <6 x i16> <i16 1, i16 2, i16 3, i16 4, i16 3, i16 4>)
  %r7 = call <4 x i32> @llvm.experimental.vector.compress(<4 x i32> %a, <4 x i1> %mask, <4 x i32> %b)
  call void @expect.v4i32(<4 x i32> %r7, <4 x i32> <i32 1, i32 3, i32 4, i32 80>)
  ret void
}

define void @query() {
  %a = load volatile <4 x i32>, ptr @a
  %b = load volatile <4 x i32>, ptr @b
  %mask = load volatile <4 x i1>, ptr @mask
  %length = load volatile i32, ptr @three
  %r1 = call <4 x i1> @llvm.get.active.lane.mask(i32 1, i32 %length)
  call void @expect.v4i1(<4 x i1> %r1, <4 x i1> <i1 true, i1 true, i1 false, i1 false>)
  ; The sum of the base and a lane's index does not wrap.
  %r2 = call <4 x i1> @llvm.get.active.lane.mask(i8 254, i8 255)
  call void @expect.v4i1(<4 x i1> %r2, <4 x i1> <i1 true, i1 false, i1 false, i1 false>)
  %inverse = xor <4 x i1> %mask, splat (i1 true)
  %r3 = call i32 @llvm.experimental.cttz.elts(<4 x i1> %inverse, i1 false)
  call void @expect.i32(i32 %r3, i32 1)
  %r4 = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %b, <4 x i1> %inverse, i32 -1)
  call void @expect.i32(i32 %r4, i32 60)
  ; In order, each one is lost in the rounding.
  %floats = load volatile <4 x float>, ptr @floats
  %r5 = call float @llvm.vector.reduce.fadd(float -0.0, <4 x float> %floats)
  call void @expect.float(float %r5, float 16777214.0)
  %r6 = call float @llvm.vector.reduce.fmul(float 0.5, <4 x float> %floats)
  call void @expect.float(float %r6, float -16777216.0)
  %r7 = call float @llvm.vector.reduce.fmin(<4 x float> %floats)
  call void @expect.float(float %r7, float -2.0)
  %r8 = call float @llvm.vector.reduce.fmaximum(<4 x float> %floats)
  call void @expect.float(float %r8, float 16777216.0)
  ret void
}

define void @index_out_of_range() {
  ; The result is poison, but nothing may be written or read so far away.
  %far = load volatile i32, ptr @far
  %halves = load volatile <6 x i16>, ptr @halves
  %changed = insertelement <6 x i16> %halves, i16 0, i32 %far
  %lane = extractelement <6 x i16> %changed, i32 %far
  %frozen = freeze i16 %lane
  store volatile i16 %frozen, ptr @halves
  ret void
}

define void @scalable() {
  %length = load volatile i32, ptr @three
  %r1 = call i32 @llvm.vscale()
  call void @expect.i32(i32 %r1, i32 1)
  %slot = alloca <vscale x 4 x i32>, i32 2
  %second = getelementptr <vscale x 4 x i32>, ptr %slot, i32 1
  %steps = call <vscale x 4 x i32> @llvm.stepvector()
  %one = insertelement <vscale x 4 x i32> poison, i32 %length, i32 0
  %threes = shufflevector <vscale x 4 x i32> %one, <vscale x 4 x i32> poison, <vscale x 4 x i32> zeroinitializer
  %product = mul <vscale x 4 x i32> %steps, %threes
  store volatile <vscale x 4 x i32> %product, ptr %second
  %bytes = getelementptr i8, ptr %slot, i32 16
  %again = load volatile <vscale x 4 x i32>, ptr %bytes
  %reversed = call <vscale x 4 x i32> @llvm.vector.reverse(<vscale x 4 x i32> %again)
  %r2 = call <4 x i32> @llvm.vector.extract(<vscale x 4 x i32> %reversed, i64 0)
  call void @expect.v4i32(<4 x i32> %r2, <4 x i32> <i32 9, i32 6, i32 3, i32 0>)
  %r3 = call i32 @llvm.vector.reduce.add(<vscale x 4 x i32> %again)
  call void @expect.i32(i32 %r3, i32 18)
  %r4 = call i32 @llvm.experimental.get.vector.length(i32 %length, i32 2, i1 true)
  call void @expect.i32(i32 %r4, i32 2)
  ret void
}

define i32 @main() {
  call void @rearrange()
  call void @query()
  call void @index_out_of_range()
  call void @scalable()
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

define void @expect.v8i32(<8 x i32> %got, <8 x i32> %wanted) {
  %left = bitcast <8 x i32> %got to i256
  %right = bitcast <8 x i32> %wanted to i256
  %same = icmp eq i256 %left, %right
  call void @expect(i1 %same)
  ret void
}

define void @expect.v6i16(<6 x i16> %got, <6 x i16> %wanted) {
  %left = bitcast <6 x i16> %got to i96
  %right = bitcast <6 x i16> %wanted to i96
  %same = icmp eq i96 %left, %right
  call void @expect(i1 %same)
  ret void
}

define void @expect.v4i1(<4 x i1> %got, <4 x i1> %wanted) {
  %left = bitcast <4 x i1> %got to i4
  %right = bitcast <4 x i1> %wanted to i4
  %same = icmp eq i4 %left, %right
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
