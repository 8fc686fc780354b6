; flags: -mtriple=x86_64 -optimize-ir -stop-after=forward-copies
define void @in_place(ptr noalias sret([64 x i8]) align 8 %result) {
  %t = alloca [64 x i8], align 8
  call void @llvm.lifetime.start.p0(ptr %t)
  call void @make(ptr %t)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %t, i64 64, i1 false)
  call void @llvm.lifetime.end.p0(ptr %t)
  ret void
}

define void @through(ptr noalias %to, ptr %from) {
  %t = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 64, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 64, i1 false)
  ret void
}

define void @may_overlap(ptr %to, ptr %from) {
  %t = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 64, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 64, i1 false)
  ret void
}

declare void @make(ptr captures(none)) nounwind willreturn

; ---- expected output ----
; # in_place
; 1:
;     call void @make(ptr captures(none) %0)
;     ret void
;
; # through
; 2:
;     %3 = alloca [64 x i8], align 1
;     call void @llvm.memcpy.p0.p0.i64(ptr %3, ptr %1, i64 64, i1 false)
;     call void @llvm.memcpy.p0.p0.i64(ptr %0, ptr align 1 %1, i64 64, i1 false)
;     ret void
;
; # may_overlap
; 2:
;     %3 = alloca [64 x i8], align 1
;     call void @llvm.memcpy.p0.p0.i64(ptr %3, ptr %1, i64 64, i1 false)
;     call void @llvm.memcpy.p0.p0.i64(ptr %0, ptr %3, i64 64, i1 false)
;     ret void
