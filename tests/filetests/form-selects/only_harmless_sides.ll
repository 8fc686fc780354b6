; flags: -mtriple=x86_64 -optimize-ir -stop-after=form-selects
define i32 @f(i32 %x, i32 %y, i1 %c, i1 %d) {
entry:
  br i1 %c, label %adds, label %middle
adds:
  %sum = add nsw i32 %x, 1
  br label %middle
middle:
  %m = phi i32 [%sum, %adds], [%x, %entry]
  br i1 %d, label %divides, label %done
divides:
  %quotient = sdiv i32 %m, %y
  br label %done
done:
  %r = phi i32 [%quotient, %divides], [%m, %middle]
  ret i32 %r
}

; ---- expected output ----
; # f
; 4:
;     %5 = add nsw i32 %0, 1
;     %6 = select i1 %2, i32 %5, i32 %0
;     br i1 %3, label %7, label %9
; 7:
;     %8 = sdiv i32 %6, %1
;     br label %9
; 9:
;     %10 = phi i32 [ %6, %4 ], [ %8, %7 ]
;     ret i32 %10
