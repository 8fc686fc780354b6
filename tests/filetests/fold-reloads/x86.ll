; A spilled value is read where it lies.
; flags: -mtriple=x86_64 -stop-after=fold-reloads

declare void @other()

define double @across_a_call(double %a, double %b) {
  call void @other()
  %s = fadd double %a, %b
  call void @other()
  %r = fdiv double 1.0, %s
  ret double %r
}

; ---- expected output ----
; # across_a_call
; slot0: Spill, 16 bytes, align 16
; slot1: Spill, 16 bytes, align 16
; bb0:
;     rsp = SUB64_RI rsp(tied), 40
;     MOVUPS_MX rsp, 0, 0, 1, xmm0  ; 16 bytes at Private(0)+0, align 16
;     MOVUPS_MX rsp, 16, 0, 1, xmm1  ; 16 bytes at Private(1)+0, align 16
;     CALL @other
;     xmm0 = MOVUPS_XM rsp, 0, 0, 1  ; 16 bytes at Private(0)+0, align 16
;     xmm0 = ADDSD_XM xmm0(tied), rsp, 16, 0, 1  ; 16 bytes at Private(1)+0, align 16
;     MOVUPS_MX rsp, 0, 0, 1, xmm0  ; 16 bytes at Private(0)+0, align 16
;     CALL @other
;     xmm1 = MOVSD_XM 0, label0, 0, 1  ; 8 bytes at Constant, align 8
;     xmm1 = DIVSD_XM xmm1(tied), rsp, 0, 0, 1  ; 16 bytes at Private(0)+0, align 16
;     xmm0 = MOVAPS_XX xmm1
;     rsp = ADD64_RI rsp(tied), 40
;     RET xmm0
