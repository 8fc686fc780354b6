; The results of a compare-and-exchange may not share registers with its operands.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=expand-pseudos

define i32 @exchange(ptr %m, i32 %old, i32 %new) nounwind {
  %pair = cmpxchg ptr %m, i32 %old, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  ret i32 %found
}

; ---- expected output ----
; # exchange
; bb0:
;     %1:integer = COPY a0
;     %2:integer = COPY a1
;     %3:integer = COPY a2
;     %0(early):integer, %5(early):integer = COMPARE_EXCHANGE %1, %2, %3, 4, 0, 0
;     a0 = COPY %0
;     RET a0
