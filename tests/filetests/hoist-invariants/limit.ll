; flags: -mtriple=x86_64 -optimize-ir -stop-after=hoist-invariants -disable-pass=widen-inductions
define void @f(ptr noalias %a, ptr %n) {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %limit = load i32, ptr %n
  %more = icmp slt i32 %i, %limit
  br i1 %more, label %body, label %done
body:
  %index = sext i32 %i to i64
  %p = getelementptr i32, ptr %a, i64 %index
  store i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

; ---- expected output ----
; # f
; 2:
;     %3 = load i32, ptr %1, align 4
;     %4 = icmp sgt i32 %3, 0
;     br i1 %4, label %5, label %12
; 5:
;     br label %6
; 6:
;     %7 = phi i32 [ %10, %6 ], [ 0, %5 ]
;     %8 = zext nneg i32 %7 to i64
;     %9 = getelementptr i32, ptr %0, i64 %8
;     store i32 %7, ptr %9, align 4
;     %10 = add nsw i32 %7, 1
;     %11 = icmp slt i32 %10, %3
;     br i1 %11, label %6, label %12
; 12:
;     ret void
