; Arithmetic on vectors.
; flags: -mtriple=x86_64 -mcpu=x86-64-v3 -stop-after=select

define <8 x i16> @words(<8 x i16> %a, <8 x i16> %b) {
  %v0 = add <8 x i16> %a, %b
  %v1 = mul <8 x i16> %v0, %b
  %v2 = xor <8 x i16> %v1, %b
  %v3 = sub <8 x i16> %v2, %b
  %v4 = call <8 x i16> @llvm.sadd.sat(<8 x i16> %v3, <8 x i16> %b)
  %v5 = call <8 x i16> @llvm.usub.sat(<8 x i16> %v4, <8 x i16> %b)
  %v6 = call <8 x i16> @llvm.smin(<8 x i16> %v5, <8 x i16> %b)
  %v7 = call <8 x i16> @llvm.umax(<8 x i16> %v6, <8 x i16> %b)
  %v8 = shl <8 x i16> %v7, %b
  %v9 = call <8 x i16> @llvm.smax(<8 x i16> %v8, <8 x i16> %b)
  %v10 = call <8 x i16> @llvm.umin(<8 x i16> %v9, <8 x i16> %b)
  ret <8 x i16> %v10
}

define <2 x i64> @quads(<2 x i64> %a, <2 x i64> %b) {
  %v0 = mul <2 x i64> %a, %b
  ret <2 x i64> %v0
}

define <8 x i16> @others(<8 x i16> %a, <8 x i16> %b) {
  %n = xor <8 x i16> %a, splat (i16 -1)
  %k = and <8 x i16> %n, %b
  %q = udiv <8 x i16> %k, splat (i16 5)
  %c = call <8 x i16> @llvm.ctpop(<8 x i16> %q)
  %d = sub <8 x i16> %c, %a
  %r = call <8 x i16> @llvm.abs(<8 x i16> %d, i1 false)
  ret <8 x i16> %r
}

define <4 x float> @floats(<4 x float> %a, <4 x float> %b) {
  %v0 = fadd <4 x float> %a, %b
  %v1 = fmul <4 x float> %v0, %b
  %v2 = fsub <4 x float> %v1, %b
  %v3 = fdiv <4 x float> %v2, %b
  %f = call <4 x float> @llvm.fma(<4 x float> %v3, <4 x float> %a, <4 x float> %b)
  %s = call <4 x float> @llvm.sqrt(<4 x float> %f)
  %r = call <4 x float> @llvm.floor(<4 x float> %s)
  ret <4 x float> %r
}

define <4 x i32> @conversions(<4 x i32> %a, <4 x float> %b) {
  %f = sitofp <4 x i32> %a to <4 x float>
  %p = fmul <4 x float> %f, %b
  %r = fptosi <4 x float> %p to <4 x i32>
  ret <4 x i32> %r
}

; ---- expected output ----
; # words
; bb0:
;     %27:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %26:xmm = PADDW_XX %27, %2
;     %25:xmm = PMULLW_XX %26, %2
;     %24:xmm = PXOR_XX %25, %2
;     %23:xmm = PSUBW_XX %24, %2
;     %22:xmm = PADDSW_XX %23, %2
;     %21:xmm = PSUBUSW_XX %22, %2
;     %20:xmm = PMINSW_XX %21, %2
;     %4:xmm = PMAXUW_XX %20, %2
;     %5:xmm = PSLLW_XI %2, 15
;     %6:xmm = PSRAW_XI %5, 15
;     %7:xmm = PADDW_XX %4, %4
;     %8:xmm = VPBLENDVB_XX %4, %7, %6
;     %9:xmm = PSLLW_XI %2, 14
;     %10:xmm = PSRAW_XI %9, 15
;     %11:xmm = PSLLW_XI %8, 2
;     %12:xmm = VPBLENDVB_XX %8, %11, %10
;     %13:xmm = PSLLW_XI %2, 13
;     %14:xmm = PSRAW_XI %13, 15
;     %15:xmm = PSLLW_XI %12, 4
;     %16:xmm = VPBLENDVB_XX %12, %15, %14
;     %17:xmm = PSLLW_XI %2, 12
;     %18:xmm = PSRAW_XI %17, 15
;     %19:xmm = PSLLW_XI %16, 8
;     %3:xmm = VPBLENDVB_XX %16, %19, %18
;     %1:xmm = PMAXSW_XX %3, %2
;     %0:xmm = PMINUW_XX %1, %2
;     xmm0 = COPY %0
;     RET xmm0
;
; # quads
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %3:xmm = PSRLQ_XI %1, 32
;     %4:xmm = PMULUDQ_XX %3, %2
;     %5:xmm = PSRLQ_XI %2, 32
;     %6:xmm = PMULUDQ_XX %5, %1
;     %7:xmm = PADDQ_XX %4, %6
;     %8:xmm = PMULUDQ_XX %1, %2
;     %9:xmm = PSLLQ_XI %7, 32
;     %0:xmm = PADDQ_XX %8, %9
;     xmm0 = COPY %0
;     RET xmm0
;
; # others
; bb0:
;     %3:xmm = COPY xmm0
;     %19:xmm = COPY xmm1
;     %17:xmm = PANDN_XX %3, %19
;     %18:xmm = MOVAPS_XM 0, label3, 0, 1  ; 16 bytes at Constant, align 16
;     %16:xmm = PMULHUW_XX %17, %18
;     %4:xmm = PSRLW_XI %16, 2
;     %5:xmm = MOVAPS_XM 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     %6:xmm = MOVAPS_XM 0, label1, 0, 1  ; 16 bytes at Constant, align 16
;     %7:xmm = PAND_XX %4, %6
;     %8:xmm = PSHUFB_XX %5, %7
;     %9:xmm = PSRLW_XI %4, 4
;     %10:xmm = MOVAPS_XM 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     %11:xmm = MOVAPS_XM 0, label1, 0, 1  ; 16 bytes at Constant, align 16
;     %12:xmm = PAND_XX %9, %11
;     %13:xmm = PSHUFB_XX %10, %12
;     %14:xmm = PADDB_XX %8, %13
;     %15:xmm = MOVAPS_XM 0, label2, 0, 1  ; 16 bytes at Constant, align 16
;     %2:xmm = PMADDUBSW_XX %14, %15
;     %1:xmm = PSUBW_XX %2, %3
;     %0:xmm = PABSW_XX %1
;     xmm0 = COPY %0
;     RET xmm0
;
; # floats
; bb0:
;     %5:xmm = COPY xmm0
;     %3:xmm = COPY xmm1
;     %8:xmm = ADDPS_XX %5, %3
;     %7:xmm = MULPS_XX %8, %3
;     %6:xmm = SUBPS_XX %7, %3
;     %4:xmm = DIVPS_XX %6, %3
;     %2:xmm = VFMADD231PS_XX %3(tied), %4, %5
;     %1:xmm = SQRTPS_XX %2
;     %0:xmm = ROUNDPS_XXI %1, 9
;     xmm0 = COPY %0
;     RET xmm0
;
; # conversions
; bb0:
;     %4:xmm = COPY xmm0
;     %3:xmm = COPY xmm1
;     %2:xmm = CVTDQ2PS_XX %4
;     %1:xmm = MULPS_XX %2, %3
;     %0:xmm = CVTTPS2DQ_XX %1
;     xmm0 = COPY %0
;     RET xmm0
