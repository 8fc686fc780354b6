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
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %4:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %2:general = IMUL32_RR %3(tied), %4
;     %0:general = COPY %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # junk
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %4:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general, %6:general = DIVIDE DIV64_R, %3, %4
;     %0:general = MOV32_RR %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
