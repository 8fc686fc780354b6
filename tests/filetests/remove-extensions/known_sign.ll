; A word sum is sign-extended already.
; flags: -mtriple=riscv64 -mattr=+m,+a,+f,+d -stop-after=remove-extensions

define signext i32 @sum(i32 signext %x, i32 signext %y) nounwind {
  %sum = add i32 %x, %y
  ret i32 %sum
}

; ---- expected output ----
; # sum
; bb0:
;     %5:integer = COPY a0
;     %4:integer = COPY a1
;     %2:integer = COPY %5
;     %3:integer = COPY %4
;     %1:integer = addw %2, %3
;     %0:integer = COPY %1
;     a0 = COPY %0
;     RET a0
