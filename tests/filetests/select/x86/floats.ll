; Arithmetic and conversions of floats.
; flags: -mtriple=x86_64 -stop-after=select -mattr=+fma

define float @singles(float %a) {
  %s = fadd float %a, 0.0
  %r = fmul float %s, 1.5
  ret float %r
}

define double @doubles(double %a) {
  %s = fdiv double %a, 3.0
  %r = fneg double %s
  ret double %r
}

define i64 @bits(double %a) {
  %s = fadd double %a, %a
  %t = bitcast double %s to i64
  %r = add i64 %t, 1
  ret i64 %r
}

define double @multiply_add(double %a, double %b, double %c) {
  %r = call double @llvm.fma.f64(double %a, double %b, double %c)
  ret double %r
}

define double @negate_both(double %a, double %b, double %c) {
  %na = fneg double %a
  %nc = fneg double %c
  %r = call double @llvm.fma.f64(double %na, double %b, double %nc)
  ret double %r
}

define double @negate_left(double %a, double %b, double %c) {
  %na = fneg double %a
  %r = call double @llvm.fma.f64(double %na, double %b, double %c)
  ret double %r
}

define double @negate_right(double %a, double %b, double %c) {
  %nb = fneg double %b
  %r = call double @llvm.fma.f64(double %a, double %nb, double %c)
  ret double %r
}

define double @negate_addend(double %a, double %b, double %c) {
  %nc = fneg double %c
  %r = call double @llvm.fma.f64(double %a, double %b, double %nc)
  ret double %r
}

define double @root(double %a) {
  %r = call double @llvm.sqrt.f64(double %a)
  ret double %r
}

define float @down(float %a) {
  %r = call float @llvm.floor.f32(float %a)
  ret float %r
}

define float @magnitude(float %a) {
  %r = call float @llvm.fabs.f32(float %a)
  ret float %r
}

define double @copy_sign(double %a, double %b) {
  %r = call double @llvm.copysign.f64(double %a, double %b)
  ret double %r
}

define double @widen(float %a) {
  %r = fpext float %a to double
  ret double %r
}

define i64 @to_nearest(float %a) {
  %r = call i64 @llvm.lrint.i64.f32(float %a)
  ret i64 %r
}

define i32 @to_integer(double %a) {
  %r = fptosi double %a to i32
  ret i32 %r
}

define float @from_integer(i32 %a) {
  %r = uitofp i32 %a to float
  ret float %r
}

; ---- expected output ----
; # singles
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = MOVSS_XM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %5:xmm = ZERO_XMM
;     %2:xmm = ADDSS_XX %4, %5
;     %3:xmm = MOVSS_XM 0, label0, 0, 1  ; 4 bytes at Constant, align 4
;     %0:xmm = MULSS_XX %2, %3
;     MOVSS_MX %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # doubles
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %5:xmm = MOVSD_XM 0, label1, 0, 1  ; 8 bytes at Constant, align 8
;     %2:xmm = DIVSD_XX %4, %5
;     %3:xmm = MOVAPS_XM 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     %0:xmm = XORPS_XX %2, %3
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # bits
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = ADDSD_XX %4, %4
;     %2:general = MOVQ_RX %3
;     %0:general = ADD64_RI %2(tied), 1
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # multiply_add
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = MOVSD_XM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:xmm = VFMADD213SD_XX %2(tied), %3, %4
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # negate_both
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = MOVSD_XM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:xmm = VFNMSUB213SD_XX %2(tied), %3, %4
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # negate_left
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = MOVSD_XM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:xmm = VFNMADD213SD_XX %2(tied), %3, %4
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # negate_right
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = MOVSD_XM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:xmm = VFNMADD213SD_XX %2(tied), %3, %4
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # negate_addend
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:xmm = MOVSD_XM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:xmm = VFMSUB213SD_XX %2(tied), %3, %4
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # root
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:xmm = SQRTSD_XX %2, %2
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # down
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSS_XM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %0:xmm = ROUNDSS_XXI %2, %2, 9
;     MOVSS_MX %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # magnitude
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSS_XM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %3:xmm = MOVAPS_XM 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     %0:xmm = ANDPS_XX %2, %3
;     MOVSS_MX %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # copy_sign
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %5:xmm = MOVSD_XM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:xmm = MOVAPS_XM 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     %4:xmm = ANDPS_XX %2, %3
;     %6:xmm = MOVAPS_XM 0, label1, 0, 1  ; 16 bytes at Constant, align 16
;     %7:xmm = ANDPS_XX %5, %6
;     %0:xmm = ORPS_XX %4, %7
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # widen
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSS_XM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %0:xmm = CVTSS2SD_XX %2, %2
;     MOVSD_MX %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # to_nearest
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSS_XM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %0:general = CVTSS2SI64_RX %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # to_integer
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:xmm = MOVSD_XM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = CVTTSD2SI32_RX %2
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # from_integer
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %3:general = MOV32_RR %4
;     %2:xmm = ZERO_XMM
;     %0:xmm = CVTSI2SS64_XR %2, %3
;     MOVSS_MX %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
