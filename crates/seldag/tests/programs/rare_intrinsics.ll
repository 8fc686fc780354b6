; Generic intrinsics that front ends seldom write, against known values.

@buckets = global [2 x i32] [i32 10, i32 20]
@filled = global [4 x i32] zeroinitializer

define void @check(i32 %number, i32 %found, i32 %expected) noinline {
  %is.right = icmp eq i32 %found, %expected
  br i1 %is.right, label %right, label %wrong
wrong:
  call void @exit(i32 %number)
  unreachable
right:
  ret void
}

declare void @exit(i32)

define void @check_mask(i32 %number, <4 x i1> %mask, i32 %expected) noinline {
  %bits = bitcast <4 x i1> %mask to i4
  %found = zext i4 %bits to i32
  call void @check(i32 %number, i32 %found, i32 %expected)
  ret void
}

define void @carryless(i32 %a, i32 %b) noinline {
  %product = call i32 @llvm.clmul(i32 %a, i32 %b)
  call void @check(i32 1, i32 %product, i32 u0x8000001D)
  ret void
}

define void @pattern(ptr %p, i32 %none, i32 %three) noinline {
  call void @llvm.experimental.memset.pattern(ptr align 4 %p, i32 7, i32 %three, i1 false)
  call void @llvm.experimental.memset.pattern(ptr align 4 %p, i32 9, i32 %none, i1 false)
  %all = load <4 x i32>, ptr %p, align 4
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %all)
  call void @check(i32 2, i32 %sum, i32 21)
  ret void
}

define void @vectors(<4 x i32> %numbers, <4 x i1> %mask) noinline {
  %partial = call <2 x i32> @llvm.vector.partial.reduce.add(<2 x i32> <i32 100, i32 200>, <4 x i32> %numbers)
  %sum = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %partial)
  call void @check(i32 3, i32 %sum, i32 310)
  %found = call <4 x i1> @llvm.experimental.vector.match(<4 x i32> %numbers, <2 x i32> <i32 4, i32 2>, <4 x i1> %mask)
  call void @check_mask(i32 4, <4 x i1> %found, i32 2)
  ret void
}

; The first bucket is named twice, and the last lane is null but inactive.
define void @histogram(ptr %p, <4 x i1> %mask) noinline {
  %some = getelementptr i32, ptr %p, <4 x i32> <i32 0, i32 1, i32 0, i32 0>
  %buckets = insertelement <4 x ptr> %some, ptr null, i32 3
  call void @llvm.experimental.vector.histogram.add(<4 x ptr> %buckets, i32 3, <4 x i1> %mask)
  %first = load i32, ptr %p
  call void @check(i32 5, i32 %first, i32 16)
  %loaded = call { <4 x i32>, i32 } @llvm.vp.load.ff(ptr align 4 %p, <4 x i1> %mask, i32 1)
  %vector = extractvalue { <4 x i32>, i32 } %loaded, 0
  %lane = extractelement <4 x i32> %vector, i32 0
  %count = extractvalue { <4 x i32>, i32 } %loaded, 1
  call void @check(i32 6, i32 %lane, i32 16)
  call void @check(i32 7, i32 %count, i32 1)
  ret void
}

; The second pointer is two elements after the first.
define void @dependences(ptr %first, ptr %second) noinline {
  %forward = call <4 x i1> @llvm.loop.dependence.war.mask(ptr %first, ptr %second, i64 4)
  call void @check_mask(i32 8, <4 x i1> %forward, i32 3)
  %backward = call <4 x i1> @llvm.loop.dependence.war.mask(ptr %second, ptr %first, i64 4)
  call void @check_mask(i32 9, <4 x i1> %backward, i32 15)
  %either = call <4 x i1> @llvm.loop.dependence.raw.mask(ptr %second, ptr %first, i64 4)
  call void @check_mask(i32 10, <4 x i1> %either, i32 3)
  %same = call <4 x i1> @llvm.loop.dependence.raw.mask(ptr %first, ptr %first, i64 4)
  call void @check_mask(i32 11, <4 x i1> %same, i32 15)
  ret void
}

define i32 @main() {
  call void @carryless(i32 u0x8000000B, i32 3)
  call void @pattern(ptr @filled, i32 0, i32 3)
  call void @vectors(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i1> <i1 1, i1 1, i1 1, i1 0>)
  call void @histogram(ptr @buckets, <4 x i1> <i1 1, i1 1, i1 1, i1 0>)
  call void @dependences(ptr @filled, ptr getelementptr (i32, ptr @filled, i32 2))
  ret i32 0
}
