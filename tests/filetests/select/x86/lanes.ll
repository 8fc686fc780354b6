; Lanes and masks.
; flags: -mtriple=x86_64 -mcpu=x86-64-v3 -stop-after=select

define i32 @lanes(i32 %x, i32 %y, <4 x i32> %a, ptr %p) {
  %one = insertelement <4 x i32> poison, i32 %x, i32 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %two = insertelement <4 x i32> %one, i32 %y, i32 1
  %s = add <4 x i32> %all, %two
  %i = insertelement <4 x i32> %s, i32 %y, i32 2
  %m = mul <4 x i32> %i, %a
  %h = shufflevector <4 x i32> %m, <4 x i32> %a, <4 x i32> <i32 3, i32 1, i32 6, i32 4>
  %b = bitcast <4 x i32> %h to <8 x i16>
  %t = add <8 x i16> %b, splat (i16 3)
  store <8 x i16> %t, ptr %p
  %r = extractelement <4 x i32> %m, i32 1
  ret i32 %r
}

define <4 x i32> @masks(<4 x i32> %a, <4 x i32> %b, <4 x float> %f, ptr %p) {
  %c = icmp ult <4 x i32> %a, %b
  %d = fcmp olt <4 x float> %f, zeroinitializer
  %e = and <4 x i1> %c, %d
  %z = zext <4 x i1> %c to <4 x i32>
  %s = sext <4 x i1> %d to <4 x i32>
  store <4 x i32> %s, ptr %p
  %r = select <4 x i1> %e, <4 x i32> %a, <4 x i32> %z
  ret <4 x i32> %r
}

define i16 @first_match(<8 x i16> %a, <8 x i16> %b) {
  %c = icmp eq <8 x i16> %a, %b
  %d = icmp sgt <8 x i16> %a, %b
  %j = shufflevector <8 x i1> %c, <8 x i1> %d, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %r = bitcast <16 x i1> %j to i16
  ret i16 %r
}

define i32 @intrinsics(<2 x i64> %a, <2 x i64> %b) {
  %z = call i32 @llvm.x86.sse41.ptestz(<2 x i64> %a, <2 x i64> %b)
  %x = call i64 @llvm.x86.xgetbv(i32 %z)
  %r = trunc i64 %x to i32
  ret i32 %r
}

declare i32 @llvm.x86.sse41.ptestz(<2 x i64>, <2 x i64>)
declare i64 @llvm.x86.xgetbv(i32)

; ---- expected output ----
; # lanes
; bb0:
;     %12:general = COPY rdi
;     %9:general = COPY rsi
;     %6:xmm = COPY xmm0
;     %3:general = COPY rdx
;     %14:xmm = MOVD_XR %12
;     %10:xmm = VPBROADCASTD_XX %14
;     %13:xmm = MOVD_XR %12
;     %11:xmm = PINSRD_XRI %13, %9, 1
;     %8:xmm = PADDD_XX %10, %11
;     %7:xmm = PINSRD_XRI %8, %9, 2
;     %1:xmm = PMULLD_XX %7, %6
;     %4:xmm = SHUFPS_XXI %1, %6, 39
;     %5:xmm = MOVAPS_XM 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     %2:xmm = PADDW_XX %4, %5
;     MOVUPS_MX %3, 0, 0, 1, %2  ; 16 bytes at Parameter through Pointer(3)+0, align 16
;     %0:general = PEXTRD_RXI %1, 1
;     rax = COPY %0
;     RET rax
;
; # masks
; bb0:
;     %2:xmm = COPY xmm0
;     %10:xmm = COPY xmm1
;     %8:xmm = COPY xmm2
;     %5:general = COPY rdi
;     %11:xmm = PMINUD_XX %10, %2
;     %12:xmm = PCMPEQD_XX %11, %10
;     %13:xmm = ONES_XMM
;     %7:xmm = PXOR_XX %12, %13
;     %9:xmm = ZERO_XMM
;     %6:xmm = CMPPS_XXI %8, %9, lt
;     %1:xmm = PAND_XX %7, %6
;     %3:xmm = PSRLD_XI %7, 31
;     %4:xmm = COPY %6
;     MOVUPS_MX %5, 0, 0, 1, %4  ; 16 bytes at Parameter through Pointer(3)+0, align 16
;     %0:xmm = VPBLENDVB_XX %3, %2, %1
;     xmm0 = COPY %0
;     RET xmm0
;
; # first_match
; bb0:
;     %4:xmm = COPY xmm0
;     %5:xmm = COPY xmm1
;     %2:xmm = PCMPEQW_XX %4, %5
;     %3:xmm = PCMPGTW_XX %4, %5
;     %1:xmm = PACKSSWB_XX %2, %3
;     %0:general = PMOVMSKB_RX %1
;     rax = COPY %0
;     RET rax
;
; # intrinsics
; bb0:
;     %3:xmm = COPY xmm0
;     %4:xmm = COPY xmm1
;     %1:general = SET_IF PTEST_XX, equal, %3, %4
;     rcx = COPY %1
;     XGETBV
;     %2:general = COPY rdx
;     %0:general = COPY rax
;     rax = COPY %0
;     RET rax
