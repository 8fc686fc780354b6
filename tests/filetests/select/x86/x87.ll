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

define x86_fp80 @root(x86_fp80 %x, ptr %p) {
  %rounded = fptrunc x86_fp80 %x to double
  store double %rounded, ptr %p
  %root = call x86_fp80 @llvm.sqrt(x86_fp80 %x)
  ret x86_fp80 %root
}

; ---- expected output ----
; # arithmetic
; slot0: Local, 16 bytes, align 16
; bb0:
;     %2:xmm = COPY xmm0
;     MOVSD_MX slot0, 0, 0, 1, %2
;     FLD64_M slot0, 0, 0, 1
;     FABS
;     FSTP80_M slot0, 0, 0, 1
;     %4:xmm = MOVQ_XM slot0, 0, 0, 1
;     %3:xmm = PINSRW_XMI %4(tied), slot0, 8, 0, 1, 4
;     MOVSD_MX slot0, 0, 0, 1, %2
;     FLD64_M slot0, 0, 0, 1
;     MOVUPS_MX slot0, 0, 0, 1, %3
;     FLD80_M slot0, 0, 0, 1
;     FADDP_T0 1
;     MOVUPS_MX slot0, 0, 0, 1, %3
;     FLD80_M slot0, 0, 0, 1
;     FMULP_T0 1
;     MOVUPS_MX slot0, 0, 0, 1, %3
;     FLD80_M slot0, 0, 0, 1
;     FSUBP_T0 1
;     MOVUPS_MX slot0, 0, 0, 1, %3
;     FLD80_M slot0, 0, 0, 1
;     FDIVP_T0 1
;     FSQRT
;     FCHS
;     MOVSD_MX slot0, 0, 0, 1, %2
;     FLD64_M slot0, 0, 0, 1
;     FUCOMPP
;     FNSTSW_M slot0, 0, 0, 1
;     %1:general = MOVZXW32_RM slot0, 0, 0, 1
;     %0:general = SET_IF TEST32_RI, equal, %1, 16640
;     rax = COPY %0
;     RET rax
;
; # root
; slot0: Incoming(0), 10 bytes, align 16
; slot1: Local, 16 bytes, align 16
; bb0:
;     %4:general = COPY rdi
;     %6:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %8:general = MOVZXW32_RM slot0, 8, 0, 1  ; 2 bytes at Constant, align 8
;     %7:xmm = MOVQ_XR %6
;     %9:xmm = MOVQ_XR %8
;     %5:xmm = PUNPCKLQDQ_XX %7(tied), %9
;     %1:xmm = MOVAPS_XX %5
;     MOVUPS_MX slot1, 0, 0, 1, %1
;     FLD80_M slot1, 0, 0, 1
;     FSTP64_M slot1, 0, 0, 1
;     %3:xmm = MOVSD_XM slot1, 0, 0, 1
;     MOVSD_MX %4, 0, 0, 1, %3  ; 8 bytes at Parameter through Pointer(1)+0, align 8
;     MOVUPS_MX slot1, 0, 0, 1, %1
;     FLD80_M slot1, 0, 0, 1
;     FSQRT
;     FSTP80_M slot1, 0, 0, 1
;     %2:xmm = MOVQ_XM slot1, 0, 0, 1
;     %0:xmm = PINSRW_XMI %2(tied), slot1, 8, 0, 1, 4
;     st0 = COPY %0
;     RET st0
