; Selection makes a constant for each use, and one is left.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=cse

define i32 @twice(i32 %x, i32 %y) nounwind {
  %1 = mul i32 %x, 12345
  %2 = mul i32 %y, 12345
  %3 = xor i32 %1, %2
  ret i32 %3
}

; ---- expected output ----
; # twice
; bb0:
;     %5:integer = COPY a0
;     %3:integer = COPY a1
;     %6:integer = LI 12345
;     %1:integer = mul %5, %6
;     %2:integer = mul %3, %6
;     %0:integer = xor %1, %2
;     a0 = COPY %0
;     RET a0
