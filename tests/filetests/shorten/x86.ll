; Zero by `xor`, one more by `inc`, and a sum into a third register by `lea`.
; flags: -mtriple=x86_64 -stop-after=shorten

define i32 @zero() {
  ret i32 0
}

define i32 @more(i32 %a) {
  %p = mul i32 %a, %a
  %r = add i32 %p, 1
  ret i32 %r
}

define i64 @sum(i64 %a, i64 %b) {
  %r = add i64 %a, %b
  ret i64 %r
}

; ---- expected output ----
; # zero
; bb0:
;     rax = XOR32_RR rax, rax
;     RET rax
;
; # more
; bb0:
;     rdi = IMUL32_RR rdi(tied), rdi
;     rax = LEA32_RM rdi, 1, 0, 1
;     RET rax
;
; # sum
; bb0:
;     rax = LEA64_RM rdi, 0, rsi, 1
;     RET rax
