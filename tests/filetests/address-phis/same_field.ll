; Both edges bring the same field to `%same`, but not to `%other`.
; flags: -mtriple=x86_64 -stop-after=address-phis

define void @f(ptr %s, i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %p = getelementptr i8, ptr %s, i64 8
  br label %join
b:
  %q = getelementptr i8, ptr %s, i64 8
  %far = getelementptr i8, ptr %s, i64 16
  br label %join
join:
  %same = phi ptr [%p, %a], [%q, %b]
  %other = phi ptr [%p, %a], [%far, %b]
  store ptr %other, ptr %same
  ret void
}

; ---- expected output ----
; # f
; 2:
;     br i1 %1, label %3, label %5
; 3:
;     %4 = getelementptr i8, ptr %0, i64 8
;     br label %8
; 5:
;     %6 = getelementptr i8, ptr %0, i64 8
;     %7 = getelementptr i8, ptr %0, i64 16
;     br label %8
; 8:
;     %9 = phi ptr [ %4, %3 ], [ %7, %5 ]
;     %10 = getelementptr i8, ptr %0, i64 8
;     store ptr %9, ptr %10, align 8
;     ret void
