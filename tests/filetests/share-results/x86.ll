; One division gives a quotient and its remainder.
; flags: -mtriple=x86_64 -stop-after=share-results

define i32 @both(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  %m = srem i32 %a, %b
  %r = xor i32 %q, %m
  ret i32 %r
}

; ---- expected output ----
; # both
; bb0:
;     %3:general = COPY rdi
;     %4:general = COPY rsi
;     %1:general, %8:general = DIVIDE IDIV32_R, %3, %4
;     %5:general = COPY %1
;     %6:general = COPY %8
;     %2:general = COPY %6
;     %0:general = XOR32_RR %1(tied), %2
;     rax = COPY %0
;     RET rax
