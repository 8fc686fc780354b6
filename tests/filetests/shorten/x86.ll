; Zero by `xor`, one more by `inc`, and a sum into a third register by `lea`.
; flags: -mtriple=x86_64 -stop-after=shorten

define i32 @zero() {
  ret i32 0
}

define void @stores_merge(ptr %a, i32 %b) {
  %second = getelementptr i8, ptr %a, i64 1
  %third = getelementptr i8, ptr %a, i64 2
  %next = getelementptr i8, ptr %a, i64 4
  store i8 1, ptr %a
  store i16 -3, ptr %third
  store i32 %b, ptr %next
  store i8 2, ptr %second
  ret void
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
; # stores_merge
; bb0:
;     MOV32_MR rdi, 4, 0, 1, rsi  ; 4 bytes at Parameter through Pointer(0)+4, align 4
;     MOV32_MI rdi, 0, 0, 1, -196095  ; 4 bytes at Unknown, align 1
;     RET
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
