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
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %5:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %2:general, %9:general = DIVIDE IDIV32_R, %4, %5
;     %6:general = COPY %2
;     %7:general = COPY %9
;     %3:general = COPY %7
;     %0:general = XOR32_RR %2(tied), %3
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
