; flags: -mtriple=x86_64 -optimize-ir -stop-after=thread-jumps
; The copy of the first join has a new phi, of which nothing is known at the second.
define i32 @f(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %left, label %right
left:
  call void @g()
  br label %first
right:
  call void @g()
  br label %first
first:
  %r = phi ptr [%p, %left], [%q, %right]
  %s = phi i1 [true, %left], [false, %right]
  br i1 %s, label %second, label %other
other:
  call void @g()
  br label %second
second:
  %t = phi ptr [%r, %first], [null, %other]
  %is_null = icmp eq ptr %t, null
  br i1 %is_null, label %none, label %some
some:
  %v = load i32, ptr %t
  ret i32 %v
none:
  ret i32 0
}

declare void @g()

; ---- expected output ----
; # f
; 3:
;     br i1 %0, label %4, label %8
; 4:
;     call void @g()
;     %5 = icmp eq ptr %1, null
;     br i1 %5, label %9, label %6
; 6:
;     %7 = load i32, ptr %1, align 4
;     ret i32 %7
; 8:
;     call void @g()
;     call void @g()
;     br label %9
; 9:
;     ret i32 0
