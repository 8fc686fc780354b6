; A function that is promised a vscale of four may rely on it: in lengths, addresses, indices and counts.

@numbers = global [16 x i32] [i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7,
                              i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15]

define i32 @vscale() noinline vscale_range(4,64) {
  %vscale = call i32 @llvm.vscale.i32()
  ret i32 %vscale
}

; 8 + ... + 15
define i32 @second_vector(ptr %p) noinline vscale_range(4,64) {
  %second = getelementptr <vscale x 2 x i32>, ptr %p, i32 1
  %vector = load <vscale x 2 x i32>, ptr %second, align 4
  %sum = call i32 @llvm.vector.reduce.add(<vscale x 2 x i32> %vector)
  ret i32 %sum
}

; 0 + ... + 6, in what the vectoriser knows to be one step.
define i32 @first_lanes(ptr %p, i32 %count) noinline vscale_range(4,64) {
  %length = call i32 @llvm.experimental.get.vector.length(i32 %count, i32 2, i1 true)
  %vector = call <vscale x 2 x i32> @llvm.vp.load(ptr align 4 %p, <vscale x 2 x i1> splat (i1 true), i32 %length)
  %sum = call i32 @llvm.vp.reduce.add(i32 0, <vscale x 2 x i32> %vector, <vscale x 2 x i1> splat (i1 true), i32 %length)
  ret i32 %sum
}

; The index of a scalable part counts in vscales, and that of a fixed part in lanes: (4 + 5 + 6 + 7) * 100 + (2 + 3).
define i32 @parts() noinline vscale_range(4,64) {
  %slot = alloca <vscale x 2 x i32>
  %steps = call <vscale x 2 x i32> @llvm.stepvector()
  store volatile <vscale x 2 x i32> %steps, ptr %slot
  %vector = load volatile <vscale x 2 x i32>, ptr %slot
  %high = call <vscale x 1 x i32> @llvm.vector.extract(<vscale x 2 x i32> %vector, i64 1)
  %pair = call <2 x i32> @llvm.vector.extract.v2i32.nxv2i32(<vscale x 2 x i32> %vector, i64 2)
  %high.sum = call i32 @llvm.vector.reduce.add.nxv1i32(<vscale x 1 x i32> %high)
  %pair.sum = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %pair)
  %hundreds = mul i32 %high.sum, 100
  %sum = add i32 %hundreds, %pair.sum
  ret i32 %sum
}

; The odd lanes, 1 3 5 7, spliced to 7 1 3 5, and then the last of those.
define i32 @odd_lanes(ptr %p) noinline vscale_range(4,64) {
  %vector = load <vscale x 2 x i32>, ptr %p, align 4
  %both = call { <vscale x 1 x i32>, <vscale x 1 x i32> } @llvm.vector.deinterleave2(<vscale x 2 x i32> %vector)
  %odd = extractvalue { <vscale x 1 x i32>, <vscale x 1 x i32> } %both, 1
  %spliced = call <vscale x 1 x i32> @llvm.vector.splice.left(<vscale x 1 x i32> %odd, <vscale x 1 x i32> %odd, i32 3)
  %last = extractelement <vscale x 1 x i32> %spliced, i32 3
  ret i32 %last
}

define void @check(i32 %found, i32 %expected) noinline {
  %is.right = icmp eq i32 %found, %expected
  br i1 %is.right, label %right, label %wrong
wrong:
  call void @exit(i32 %expected)
  unreachable
right:
  ret void
}

declare void @exit(i32)

define i32 @main() {
  %vscale = call i32 @vscale()
  call void @check(i32 %vscale, i32 4)
  %second = call i32 @second_vector(ptr @numbers)
  call void @check(i32 %second, i32 92)
  %first = call i32 @first_lanes(ptr @numbers, i32 7)
  call void @check(i32 %first, i32 21)
  %parts = call i32 @parts()
  call void @check(i32 %parts, i32 2205)
  %odd = call i32 @odd_lanes(ptr @numbers)
  call void @check(i32 %odd, i32 5)
  ret i32 0
}
