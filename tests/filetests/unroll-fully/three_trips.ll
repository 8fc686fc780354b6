; flags: -mtriple=x86_64 -optimize-ir -stop-after=unroll-fully
define void @f(ptr noalias %a, ptr %n) {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %limit = add i32 1, 2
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
;     br label %3
; 3:
;     %4 = zext nneg i32 0 to i64
;     %5 = getelementptr i32, ptr %0, i64 %4
;     store i32 0, ptr %5, align 4
;     %6 = add nsw i32 0, 1
;     %7 = icmp slt i32 %6, 3
;     %8 = zext nneg i32 %6 to i64
;     %9 = getelementptr i32, ptr %0, i64 %8
;     store i32 %6, ptr %9, align 4
;     %10 = add nsw i32 %6, 1
;     %11 = icmp slt i32 %10, 3
;     %12 = zext nneg i32 %10 to i64
;     %13 = getelementptr i32, ptr %0, i64 %12
;     store i32 %10, ptr %13, align 4
;     %14 = add nsw i32 %10, 1
;     %15 = icmp slt i32 %14, 3
;     br label %16
; 16:
;     ret void
