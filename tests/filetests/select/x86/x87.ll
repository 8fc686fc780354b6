; Arithmetic on the x87.
; flags: -mtriple=x86_64 -stop-after=select

define i1 @arithmetic(double %x) {
  %a = fpext double %x to x86_fp80
  %b = call x86_fp80 @llvm.fabs(x86_fp80 %a)
  %v0 = fadd x86_fp80 %a, %b
  %v1 = fmul x86_fp80 %v0, %b
  %v2 = fsub x86_fp80 %v1, %b
  %v3 = fdiv x86_fp80 %v2, %b
  %s = call x86_fp80 @llvm.sqrt(x86_fp80 %v3)
  %n = fneg x86_fp80 %s
  %r = fcmp olt x86_fp80 %n, %a
  ret i1 %r
}

; ---- expected output ----
; # arithmetic
; slot0: Local, 16 bytes, align 16
; bb0:
;     %10:xmm = COPY xmm0
;     MOVSD_MX slot0, 0, 0, 1, %10
;     FLD64_M slot0, 0, 0, 1
;     FSTP80_M slot0, 0, 0, 1
;     %3:xmm = MOVUPS_XM slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %3
;     FLD80_M slot0, 0, 0, 1
;     FABS
;     FSTP80_M slot0, 0, 0, 1
;     %7:xmm = MOVUPS_XM slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %3
;     FLD80_M slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %7
;     FLD80_M slot0, 0, 0, 1
;     FADDP_T0 1
;     FSTP80_M slot0, 0, 0, 1
;     %9:xmm = MOVUPS_XM slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %9
;     FLD80_M slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %7
;     FLD80_M slot0, 0, 0, 1
;     FMULP_T0 1
;     FSTP80_M slot0, 0, 0, 1
;     %8:xmm = MOVUPS_XM slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %8
;     FLD80_M slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %7
;     FLD80_M slot0, 0, 0, 1
;     FSUBP_T0 1
;     FSTP80_M slot0, 0, 0, 1
;     %6:xmm = MOVUPS_XM slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %6
;     FLD80_M slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %7
;     FLD80_M slot0, 0, 0, 1
;     FDIVP_T0 1
;     FSTP80_M slot0, 0, 0, 1
;     %5:xmm = MOVUPS_XM slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %5
;     FLD80_M slot0, 0, 0, 1
;     FSQRT
;     FSTP80_M slot0, 0, 0, 1
;     %4:xmm = MOVUPS_XM slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %4
;     FLD80_M slot0, 0, 0, 1
;     FCHS
;     FSTP80_M slot0, 0, 0, 1
;     %2:xmm = MOVUPS_XM slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %2
;     FLD80_M slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %3
;     FLD80_M slot0, 0, 0, 1
;     FUCOMPP
;     FNSTSW_M slot0, 0, 0, 1
;     %1:general = MOVZXW32_RM slot0, 0, 0, 1
;     %0:general = SET_IF TEST32_RI, 4, %1, 16640
;     rax = COPY %0
;     RET rax
