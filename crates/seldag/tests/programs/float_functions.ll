; The float functions that are generated inline or change precision, and `ppc_fp128`. The status names the first wrong one.
target triple = "hexagon-unknown-linux-musl"

declare void @exit(i32)

define void @expect(i1 %holds, i32 %number) noinline {
  br i1 %holds, label %right, label %wrong
wrong:
  call void @exit(i32 %number)
  unreachable
right:
  ret void
}

define fp128 @hide.fp128(fp128 %value) noinline {
  ret fp128 %value
}

define ppc_fp128 @hide.ppc_fp128(ppc_fp128 %value) noinline {
  ret ppc_fp128 %value
}

define double @hide.double(double %value) noinline {
  ret double %value
}

define float @hide.float(float %value) noinline {
  ret float %value
}

define half @hide.half(half %value) noinline {
  ret half %value
}

define bfloat @hide.bfloat(bfloat %value) noinline {
  ret bfloat %value
}

define i32 @hide.i32(i32 %value) noinline {
  ret i32 %value
}

define i64 @hide.i64(i64 %value) noinline {
  ret i64 %value
}

define i32 @main() {
  %a0.0 = call fp128 @hide.fp128(fp128 0xL0000000000000000C000400000000000)
  %r0 = call fp128 @llvm.floor(fp128 %a0.0)
  %ok0 = fcmp oeq fp128 %r0, 0xL0000000000000000C000800000000000
  call void @expect(i1 %ok0, i32 1)
  %a1.0 = call fp128 @hide.fp128(fp128 0xL0000000000000000C000400000000000)
  %r1 = call fp128 @llvm.ceil(fp128 %a1.0)
  %ok1 = fcmp oeq fp128 %r1, 0xL0000000000000000C000000000000000
  call void @expect(i1 %ok1, i32 2)
  %a2.0 = call fp128 @hide.fp128(fp128 0xL00000000000000003FFD000000000000)
  %r2 = call fp128 @llvm.ceil(fp128 %a2.0)
  %ok2 = fcmp oeq fp128 %r2, 0xL00000000000000003FFF000000000000
  call void @expect(i1 %ok2, i32 3)
  %a3.0 = call fp128 @hide.fp128(fp128 0xL00000000000000004001F00000000000)
  %r3 = call fp128 @llvm.trunc(fp128 %a3.0)
  %ok3 = fcmp oeq fp128 %r3, 0xL00000000000000004001C00000000000
  call void @expect(i1 %ok3, i32 4)
  %a4.0 = call fp128 @hide.fp128(fp128 0xL00000000000000004000400000000000)
  %r4 = call fp128 @llvm.round(fp128 %a4.0)
  %ok4 = fcmp oeq fp128 %r4, 0xL00000000000000004000800000000000
  call void @expect(i1 %ok4, i32 5)
  %a5.0 = call fp128 @hide.fp128(fp128 0xL00000000000000004000400000000000)
  %r5 = call fp128 @llvm.roundeven(fp128 %a5.0)
  %ok5 = fcmp oeq fp128 %r5, 0xL00000000000000004000000000000000
  call void @expect(i1 %ok5, i32 6)
  %a6.0 = call fp128 @hide.fp128(fp128 0xL0000000000000000C000C00000000000)
  %r6 = call fp128 @llvm.rint(fp128 %a6.0)
  %ok6 = fcmp oeq fp128 %r6, 0xL0000000000000000C001000000000000
  call void @expect(i1 %ok6, i32 7)
  %a7.0 = call fp128 @hide.fp128(fp128 0xL0000000000000000BFFF000000000000)
  %a7.1 = call fp128 @hide.fp128(fp128 0xL00000000000000004000000000000000)
  %r7 = call fp128 @llvm.minnum(fp128 %a7.0, fp128 %a7.1)
  %ok7 = fcmp oeq fp128 %r7, 0xL0000000000000000BFFF000000000000
  call void @expect(i1 %ok7, i32 8)
  %a8.0 = call double @hide.double(double 0x7FF8000000000000)
  %a8.1 = call double @hide.double(double 2.0)
  %r8 = call double @llvm.maximumnum(double %a8.0, double %a8.1)
  %ok8 = fcmp oeq double %r8, 2.0
  call void @expect(i1 %ok8, i32 9)
  %a9.0 = call fp128 @hide.fp128(fp128 0xL00000000000000004000800000000000)
  %a9.1 = call i32 @hide.i32(i32 -4)
  %r9 = call fp128 @llvm.ldexp(fp128 %a9.0, i32 %a9.1)
  %ok9 = fcmp oeq fp128 %r9, 0xL00000000000000003FFC800000000000
  call void @expect(i1 %ok9, i32 10)
  %a10.0 = call float @hide.float(float 3.0)
  %a10.1 = call i64 @hide.i64(i64 4)
  %r10 = call float @llvm.ldexp(float %a10.0, i64 %a10.1)
  %ok10 = fcmp oeq float %r10, 48.0
  call void @expect(i1 %ok10, i32 11)
  %a11.0 = call half @hide.half(half 3.0)
  %a11.1 = call i32 @hide.i32(i32 -25)
  %r11 = call half @llvm.ldexp(half %a11.0, i32 %a11.1)
  %ok11 = fcmp oeq half %r11, 0xH0002
  call void @expect(i1 %ok11, i32 12)
  %a12.0 = call fp128 @hide.fp128(fp128 0xL00000000000000004004800000000000)
  %r12 = call {fp128, i32} @llvm.frexp(fp128 %a12.0)
  %f12 = extractvalue {fp128, i32} %r12, 0
  %ok12 = fcmp oeq fp128 %f12, 0xL00000000000000003FFE800000000000
  call void @expect(i1 %ok12, i32 13)
  %a13.0 = call double @hide.double(double 0x0000000000000003)
  %r13 = call {double, i32} @llvm.frexp(double %a13.0)
  %f13 = extractvalue {double, i32} %r13, 1
  %ok13 = icmp eq i32 %f13, -1072
  call void @expect(i1 %ok13, i32 14)
  %a14.0 = call half @hide.half(half 0xH0001)
  %r14 = call {half, i32} @llvm.frexp(half %a14.0)
  %f14 = extractvalue {half, i32} %r14, 1
  %ok14 = icmp eq i32 %f14, -23
  call void @expect(i1 %ok14, i32 15)
  %a15.0 = call double @hide.double(double -2.25)
  %r15 = call {double, double} @llvm.modf(double %a15.0)
  %f15 = extractvalue {double, double} %r15, 0
  %ok15 = fcmp oeq double %f15, -0.25
  call void @expect(i1 %ok15, i32 16)
  %a16.0 = call double @hide.double(double 2.0)
  %a16.1 = call i32 @hide.i32(i32 -3)
  %r16 = call double @llvm.powi(double %a16.0, i32 %a16.1)
  %ok16 = fcmp oeq double %r16, 0.125
  call void @expect(i1 %ok16, i32 17)
  %a17.0 = call bfloat @hide.bfloat(bfloat 3.0)
  %a17.1 = call i32 @hide.i32(i32 3)
  %r17 = call bfloat @llvm.powi(bfloat %a17.0, i32 %a17.1)
  %ok17 = fcmp oeq bfloat %r17, 27.0
  call void @expect(i1 %ok17, i32 18)
  %a18.0 = call float @hide.float(float -2.5)
  %r18 = call i32 @llvm.lround(float %a18.0)
  %ok18 = icmp eq i32 %r18, -3
  call void @expect(i1 %ok18, i32 19)
  %a19.0 = call double @hide.double(double 4294967298.5)
  %r19 = call i64 @llvm.llrint(double %a19.0)
  %ok19 = icmp eq i64 %r19, 4294967298
  call void @expect(i1 %ok19, i32 20)
  %a20.0 = call fp128 @hide.fp128(fp128 0xL00000000000000004001A00000000000)
  %r20 = call i64 @llvm.llround(fp128 %a20.0)
  %ok20 = icmp eq i64 %r20, 7
  call void @expect(i1 %ok20, i32 21)
  %a21.0 = call half @hide.half(half 3.0)
  %r21 = call half @llvm.exp2(half %a21.0)
  %ok21 = fcmp oeq half %r21, 8.0
  call void @expect(i1 %ok21, i32 22)
  %a22.0 = call float @hide.float(float 1.5)
  %r22 = call float @llvm.canonicalize(float %a22.0)
  %ok22 = fcmp oeq float %r22, 1.5
  call void @expect(i1 %ok22, i32 23)
  %a23.0 = call double @hide.double(double 1.5)
  %r23 = call double @llvm.arithmetic.fence(double %a23.0)
  %ok23 = fcmp oeq double %r23, 1.5
  call void @expect(i1 %ok23, i32 24)
  %a24.0 = call ppc_fp128 @hide.ppc_fp128(ppc_fp128 0xM3FF00000000000000000000000000000)
  %a24.1 = call ppc_fp128 @hide.ppc_fp128(ppc_fp128 0xM3AF00000000000000000000000000000)
  %r24 = fadd ppc_fp128 %a24.0, %a24.1
  %ok24 = fcmp oeq ppc_fp128 %r24, 0xM3FF00000000000003AF0000000000000
  call void @expect(i1 %ok24, i32 25)
  %a25.0 = call ppc_fp128 @hide.ppc_fp128(ppc_fp128 0xM3FF00000000010000000000000000000)
  %a25.1 = call ppc_fp128 @hide.ppc_fp128(ppc_fp128 0xM3FF00000000010000000000000000000)
  %r25 = fmul ppc_fp128 %a25.0, %a25.1
  %ok25 = fcmp oeq ppc_fp128 %r25, 0xM3FF00000000020003AF0000000000000
  call void @expect(i1 %ok25, i32 26)
  %a26.0 = call ppc_fp128 @hide.ppc_fp128(ppc_fp128 0xM3FF00000000000003AF0000000000000)
  %r26 = fneg ppc_fp128 %a26.0
  %ok26 = fcmp oeq ppc_fp128 %r26, 0xMBFF0000000000000BAF0000000000000
  call void @expect(i1 %ok26, i32 27)
  %a27.0 = call ppc_fp128 @hide.ppc_fp128(ppc_fp128 0xM3FF0000000000000BAF0000000000000)
  %a27.1 = call ppc_fp128 @hide.ppc_fp128(ppc_fp128 0xM3FF00000000000000000000000000000)
  %r27 = fcmp olt ppc_fp128 %a27.0, %a27.1
  %ok27 = icmp eq i1 %r27, true
  call void @expect(i1 %ok27, i32 28)
  %a28.0 = call ppc_fp128 @hide.ppc_fp128(ppc_fp128 0xM43B0000000000000BFF0000000000000)
  %r28 = fptosi ppc_fp128 %a28.0 to i64
  %ok28 = icmp eq i64 %r28, 1152921504606846975
  call void @expect(i1 %ok28, i32 29)
  %a29.0 = call i64 @hide.i64(i64 1152921504606846977)
  %r29 = uitofp i64 %a29.0 to ppc_fp128
  %ok29 = fcmp oeq ppc_fp128 %r29, 0xM43B00000000000003FF0000000000000
  call void @expect(i1 %ok29, i32 30)
  %a30.0 = call ppc_fp128 @hide.ppc_fp128(ppc_fp128 0xM3FF80000000000003AF0000000000000)
  %r30 = fptrunc ppc_fp128 %a30.0 to float
  %ok30 = fcmp oeq float %r30, 1.5
  call void @expect(i1 %ok30, i32 31)
  %a31.0 = call ppc_fp128 @hide.ppc_fp128(ppc_fp128 0xM4008000000000000BAF0000000000000)
  %r31 = call ppc_fp128 @llvm.floor(ppc_fp128 %a31.0)
  %ok31 = fcmp oeq ppc_fp128 %r31, 0xM40000000000000000000000000000000
  call void @expect(i1 %ok31, i32 32)
  ret i32 0
}
