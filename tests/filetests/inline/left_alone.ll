; flags: -mtriple=x86_64 -optimize-ir -stop-after=inline -filter-print-funcs=f
; Only the last two are inlined, and the last works on a copy.
define void @f(ptr %p) {
  call void @forbidden()
  call void @replaceable()
  call void @needs_avx()
  call void @strict()
  call void @protected()
  %frame = call ptr @own_frame()
  call void @keep(ptr %frame)
  call void @borrowed()
  call void @copies(ptr byval(i64) %p)
  ret void
}

define void @forbidden() noinline {
  call void @keep(ptr null)
  ret void
}

define weak void @replaceable() {
  ret void
}

define void @needs_avx() "target-features"="+avx" {
  call void @keep(ptr null)
  ret void
}

define void @strict() strictfp {
  call void @keep(ptr null) strictfp
  ret void
}

define void @protected() sspstrong {
  %a = alloca [8 x i8]
  call void @keep(ptr %a)
  ret void
}

define ptr @own_frame() {
  %r = call ptr @llvm.returnaddress(i32 0)
  ret ptr %r
}

define available_externally void @borrowed() {
  call void @keep(ptr null)
  ret void
}

define void @copies(ptr byval(i64) %p) {
  call void @keep(ptr %p)
  ret void
}

declare void @keep(ptr)

; ---- expected output ----
; # f
; 1:
;     %2 = alloca i64, align 8
;     call void @forbidden()
;     call void @replaceable()
;     call void @needs_avx()
;     call void @strict()
;     call void @protected()
;     %3 = call ptr @own_frame() nounwind
;     call void @keep(ptr %3)
;     call void @keep(ptr null)
;     call void @llvm.lifetime.start.p0(ptr %2) nounwind willreturn
;     call void @llvm.memcpy.p0.p0.i64(ptr align 8 %2, ptr align 1 %0, i64 8, i1 false) nounwind willreturn
;     call void @keep(ptr %2)
;     call void @llvm.lifetime.end.p0(ptr %2) nounwind willreturn
;     ret void
