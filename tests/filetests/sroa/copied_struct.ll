; flags: -mtriple=x86_64 -optimize-ir -stop-after=sroa
; The pointer is copied as a pointer, through two objects.
define ptr @copied(ptr %p) {
  %a = alloca { i32, ptr }
  %b = alloca { i32, ptr }
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %a, ptr align 8 %p, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %b, ptr align 8 %a, i64 16, i1 false)
  %field = getelementptr { i32, ptr }, ptr %b, i32 0, i32 1
  %q = load ptr, ptr %field
  ret ptr %q
}

define i32 @high_half(i64 %x, i1 %c) {
  %a = alloca i64
  store i64 %x, ptr %a
  %high = getelementptr i8, ptr %a, i64 4
  br i1 %c, label %change, label %done
change:
  call void @g()
  store i32 7, ptr %high
  br label %done
done:
  %r = load i32, ptr %high
  ret i32 %r
}

define i32 @volatile_stays() {
  %a = alloca i32
  store volatile i32 1, ptr %a
  %r = load i32, ptr %a
  ret i32 %r
}

declare void @g()

; ---- expected output ----
; # copied
; 1:
;     %2 = getelementptr inbounds i8, ptr %0, i64 8
;     %3 = load ptr, ptr %2, align 8
;     ret ptr %3
;
; # high_half
; 2:
;     %3 = lshr i64 %0, 32
;     %4 = trunc i64 %3 to i32
;     br i1 %1, label %5, label %6
; 5:
;     call void @g()
;     br label %6
; 6:
;     %7 = phi i32 [ %4, %2 ], [ 7, %5 ]
;     ret i32 %7
;
; # volatile_stays
; 0:
;     %1 = alloca i32, align 4
;     store volatile i32 1, ptr %1, align 4
;     %2 = load i32, ptr %1, align 4
;     ret i32 %2
