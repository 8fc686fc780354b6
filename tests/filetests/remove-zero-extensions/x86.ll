; A sum has a clean high half, and a truncation has not.
; flags: -mtriple=x86_64 -stop-after=remove-zero-extensions

define i64 @clean(i32 %a, i32 %b) {
  %s = mul i32 %a, %b
  %r = zext i32 %s to i64
  ret i64 %r
}

define i64 @junk(i64 %a, i64 %b) {
  %s = udiv i64 %a, %b
  %t = trunc i64 %s to i32
  %r = zext i32 %t to i64
  ret i64 %r
}

; ---- expected output ----
; # clean
; bb0:
;     %2:general = COPY rdi
;     %3:general = COPY rsi
;     %1:general = IMUL32_RR %2(tied), %3
;     %0:general = COPY %1
;     rax = COPY %0
;     RET rax
;
; # junk
; bb0:
;     %2:general = COPY rdi
;     %3:general = COPY rsi
;     %1:general, %5:general = DIVIDE DIV64_R, %2, %3
;     %0:general = MOV32_RR %1
;     rax = COPY %0
;     RET rax
