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
; slot0: Incoming(0), 8 bytes, align 16
; bb0:
;     rax = MOV64_RM rsp, 0, 0, 1  ; 8 bytes at Constant, align 16
;     MOV32_MI rax, 0, 0, 1, 0  ; 4 bytes at Unknown, align 4
;     RET
;
; # more
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     rax = MOV64_RM rsp, 0, 0, 1  ; 8 bytes at Constant, align 16
;     rcx = MOV32_RM rsp, 8, 0, 1  ; 4 bytes at Constant, align 8
;     rcx = IMUL32_RR rcx(tied), rcx
;     rcx = INC32_R rcx
;     MOV32_MR rax, 0, 0, 1, rcx  ; 4 bytes at Unknown, align 4
;     RET
;
; # sum
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     rax = MOV64_RM rsp, 0, 0, 1  ; 8 bytes at Constant, align 16
;     rcx = MOV64_RM rsp, 8, 0, 1  ; 8 bytes at Constant, align 8
;     rcx = ADD64_RM rcx(tied), rsp, 16, 0, 1  ; 8 bytes at Constant, align 16
;     MOV64_MR rax, 0, 0, 1, rcx  ; 8 bytes at Unknown, align 8
;     RET
