; Spellings that LLVM 22 no longer writes.
@g = global i32 0
@old = global i64 zext (i1 icmp ne (i32 and (i32 ptrtoint (ptr @g to i32), i32 3), i32 0) to i64)

define <4 x i32> @f(ptr nocapture %p, <4 x ptr> %all, <4 x i1> %mask) argmemonly !dbg !2 {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  %a = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 8, <4 x i1> %mask, <4 x i32> poison)
  call void @llvm.dbg.value(metadata <4 x i32> %b, metadata !3, metadata !DIExpression(DW_OP_LLVM_fragment, 0, 8)), !dbg !4
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %a, <4 x ptr> %all, i32 0, <4 x i1> %mask)
  %b = call <4 x i32> @llvm.experimental.vector.reverse.v4i32(<4 x i32> %a)
  %top = call ptr @llvm.stacksave()
  ret <4 x i32> %b
}

!2 = distinct !DISubprogram(name: "f")
!3 = !DILocalVariable(name: "b", scope: !2)
!4 = !DILocation(line: 9, scope: !2)
