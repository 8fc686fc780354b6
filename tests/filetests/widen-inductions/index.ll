; flags: -mtriple=x86_64 -optimize-ir -stop-after=widen-inductions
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
;     br i1 %4, label %5, label %16
; 5:
;     %6 = sext i32 0 to i64
;     %7 = sext i32 1 to i64
;     %8 = sext i32 %3 to i64
;     br label %9
; 9:
;     %10 = phi i64 [ %13, %9 ], [ %6, %5 ]
;     %11 = trunc nsw i64 %10 to i32
;     %12 = getelementptr i32, ptr %0, i64 %10
;     store i32 %11, ptr %12, align 4
;     %13 = add nsw i64 %10, %7
;     %14 = trunc nsw i64 %13 to i32
;     %15 = icmp slt i64 %13, %8
;     br i1 %15, label %9, label %16
; 16:
;     ret void
