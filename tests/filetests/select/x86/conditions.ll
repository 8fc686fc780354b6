; Compares as values, and selects.
; flags: -mtriple=x86_64 -stop-after=select

define i32 @sign(i32 %a) {
  %t = icmp slt i32 %a, 0
  %r = zext i1 %t to i32
  ret i32 %r
}

define i1 @bytes(i8 %a, i8 %b) {
  %r = icmp ult i8 %a, %b
  ret i1 %r
}

define i1 @equal(double %a, double %b) {
  %r = fcmp oeq double %a, %b
  ret i1 %r
}

define i1 @less(float %a, float %b) {
  %r = fcmp olt float %a, %b
  ret i1 %r
}

define double @minimum(double %a, double %b) {
  %t = fcmp olt double %a, %b
  %r = select i1 %t, double %a, double %b
  ret double %r
}

define double @minimum_again(double %a, double %b) {
  %t = fcmp ogt double %b, %a
  %r = select i1 %t, double %a, double %b
  ret double %r
}

define double @maximum(double %a, double %b) {
  %t = fcmp ogt double %a, %b
  %r = select i1 %t, double %a, double %b
  ret double %r
}

define double @maximum_again(double %a, double %b) {
  %t = fcmp olt double %b, %a
  %r = select i1 %t, double %a, double %b
  ret double %r
}

define double @or_zero(double %a, double %b) {
  %t = fcmp ole double %a, %b
  %r = select i1 %t, double %a, double 0.0
  ret double %r
}

define double @blend(double %a, double %b, double %c, double %d) {
  %t = fcmp ole double %a, %b
  %r = select i1 %t, double %c, double %d
  ret double %r
}

define i64 @on_a_bit(i64 %a, i64 %b, i64 %c, i64 %d) {
  %s = lshr i64 %a, %b
  %m = and i64 %s, 1
  %t = icmp eq i64 %m, 0
  %r = select i1 %t, i64 %c, i64 %d
  ret i64 %r
}

; ---- expected output ----
; # sign
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %0:general = SHR32_RI %2(tied), 31
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # bytes
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %3:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %0:general = SET_IF CMP8_RR, 2, %2, %3
;     MOV8_MR %1, 0, 0, 1, %0  ; 1 bytes at Unknown, align 1
;     RET
;
; # equal
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = CMPSD_XXI %2(tied), %3, 0
;     %5:general = MOVD_RX %4
;     %0:general = AND32_RI %5(tied), 1
;     MOV8_MR %1, 0, 0, 1, %0  ; 1 bytes at Unknown, align 1
;     RET
;
; # less
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:xmm = MOVSS_XM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %2:xmm = MOVSS_XM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %0:general = SET_IF UCOMISS_XX, 7, %2, %3
;     MOV8_MR %1, 0, 0, 1, %0  ; 1 bytes at Unknown, align 1
;     RET
;
; # minimum
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %0:xmm = MINSD_XX %2(tied), %3
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # minimum_again
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %0:xmm = MINSD_XX %2(tied), %3
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # maximum
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %0:xmm = MAXSD_XX %2(tied), %3
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # maximum_again
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %0:xmm = MAXSD_XX %2(tied), %3
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # or_zero
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = CMPSD_XXI %2(tied), %3, 2
;     %0:xmm = ANDPS_XX %4(tied), %2
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # blend
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; slot4: Incoming(32), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %5:xmm = MOVSD_XM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %7:xmm = MOVSD_XM slot4, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = CMPSD_XXI %2(tied), %3, 2
;     %6:xmm = ANDPS_XX %5(tied), %4
;     %8:xmm = ANDNPS_XX %4(tied), %7
;     %0:xmm = ORPS_XX %6(tied), %8
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # on_a_bit
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; slot4: Incoming(32), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %2:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %5:general = MOV64_RM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %4:general = MOV64_RM slot4, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %0:general = MOVE64_IF BT64_RR, 3, %4(tied), %5, %3, %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
