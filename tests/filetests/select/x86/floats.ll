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
; bb0:
;     %3:xmm = COPY xmm0
;     %4:xmm = ZERO_XMM
;     %1:xmm = ADDSS_XX %3, %4
;     %2:xmm = MOVSS_XM 0, label0, 0, 1  ; 4 bytes at Constant, align 4
;     %0:xmm = MULSS_XX %1, %2
;     xmm0 = COPY %0
;     RET xmm0
;
; # doubles
; bb0:
;     %3:xmm = COPY xmm0
;     %4:xmm = MOVSD_XM 0, label1, 0, 1  ; 8 bytes at Constant, align 8
;     %1:xmm = DIVSD_XX %3, %4
;     %2:xmm = MOVAPS_XM 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     %0:xmm = XORPS_XX %1, %2
;     xmm0 = COPY %0
;     RET xmm0
;
; # bits
; bb0:
;     %3:xmm = COPY xmm0
;     %2:xmm = ADDSD_XX %3, %3
;     %1:general = MOVQ_RX %2
;     %0:general = ADD64_RI %1(tied), 1
;     rax = COPY %0
;     RET rax
;
; # multiply_add
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %3:xmm = COPY xmm2
;     %0:xmm = VFMADD213SD_XX %1(tied), %2, %3
;     xmm0 = COPY %0
;     RET xmm0
;
; # negate_both
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %3:xmm = COPY xmm2
;     %0:xmm = VFNMSUB213SD_XX %1(tied), %2, %3
;     xmm0 = COPY %0
;     RET xmm0
;
; # negate_left
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %3:xmm = COPY xmm2
;     %0:xmm = VFNMADD213SD_XX %1(tied), %2, %3
;     xmm0 = COPY %0
;     RET xmm0
;
; # negate_right
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %3:xmm = COPY xmm2
;     %0:xmm = VFNMADD213SD_XX %1(tied), %2, %3
;     xmm0 = COPY %0
;     RET xmm0
;
; # negate_addend
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %3:xmm = COPY xmm2
;     %0:xmm = VFMSUB213SD_XX %1(tied), %2, %3
;     xmm0 = COPY %0
;     RET xmm0
;
; # root
; bb0:
;     %1:xmm = COPY xmm0
;     %0:xmm = SQRTSD_XX %1, %1
;     xmm0 = COPY %0
;     RET xmm0
;
; # down
; bb0:
;     %1:xmm = COPY xmm0
;     %0:xmm = ROUNDSS_XXI %1, %1, 9
;     xmm0 = COPY %0
;     RET xmm0
;
; # magnitude
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = MOVAPS_XM 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     %0:xmm = ANDPS_XX %1, %2
;     xmm0 = COPY %0
;     RET xmm0
;
; # copy_sign
; bb0:
;     %1:xmm = COPY xmm0
;     %4:xmm = COPY xmm1
;     %2:xmm = MOVAPS_XM 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     %3:xmm = ANDPS_XX %1, %2
;     %5:xmm = MOVAPS_XM 0, label1, 0, 1  ; 16 bytes at Constant, align 16
;     %6:xmm = ANDPS_XX %4, %5
;     %0:xmm = ORPS_XX %3, %6
;     xmm0 = COPY %0
;     RET xmm0
;
; # widen
; bb0:
;     %1:xmm = COPY xmm0
;     %0:xmm = CVTSS2SD_XX %1, %1
;     xmm0 = COPY %0
;     RET xmm0
;
; # to_nearest
; bb0:
;     %1:xmm = COPY xmm0
;     %0:general = CVTSS2SI64_RX %1
;     rax = COPY %0
;     RET rax
;
; # to_integer
; bb0:
;     %1:xmm = COPY xmm0
;     %0:general = CVTTSD2SI32_RX %1
;     rax = COPY %0
;     RET rax
;
; # from_integer
; bb0:
;     %3:general = COPY rdi
;     %2:general = MOV32_RR %3
;     %1:xmm = ZERO_XMM
;     %0:xmm = CVTSI2SS64_XR %1, %2
;     xmm0 = COPY %0
;     RET xmm0
