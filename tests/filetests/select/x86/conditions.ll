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
; bb0:
;     %1:general = COPY rdi
;     %0:general = SHR32_RI %1(tied), 31
;     rax = COPY %0
;     RET rax
;
; # bytes
; bb0:
;     %1:general = COPY rdi
;     %2:general = COPY rsi
;     %0:general = SET_IF CMP8_RR, below, %1, %2
;     rax = COPY %0
;     RET rax
;
; # equal
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %3:xmm = CMPSD_XXI %1(tied), %2, eq
;     %4:general = MOVD_RX %3
;     %0:general = AND32_RI %4(tied), 1
;     rax = COPY %0
;     RET rax
;
; # less
; bb0:
;     %2:xmm = COPY xmm0
;     %1:xmm = COPY xmm1
;     %0:general = SET_IF UCOMISS_XX, above, %1, %2
;     rax = COPY %0
;     RET rax
;
; # minimum
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %0:xmm = MINSD_XX %1(tied), %2
;     xmm0 = COPY %0
;     RET xmm0
;
; # minimum_again
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %0:xmm = MINSD_XX %1(tied), %2
;     xmm0 = COPY %0
;     RET xmm0
;
; # maximum
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %0:xmm = MAXSD_XX %1(tied), %2
;     xmm0 = COPY %0
;     RET xmm0
;
; # maximum_again
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %0:xmm = MAXSD_XX %1(tied), %2
;     xmm0 = COPY %0
;     RET xmm0
;
; # or_zero
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %3:xmm = CMPSD_XXI %1(tied), %2, le
;     %0:xmm = ANDPS_XX %3(tied), %1
;     xmm0 = COPY %0
;     RET xmm0
;
; # blend
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %4:xmm = COPY xmm2
;     %6:xmm = COPY xmm3
;     %3:xmm = CMPSD_XXI %1(tied), %2, le
;     %5:xmm = ANDPS_XX %4(tied), %3
;     %7:xmm = ANDNPS_XX %3(tied), %6
;     %0:xmm = ORPS_XX %5(tied), %7
;     xmm0 = COPY %0
;     RET xmm0
;
; # on_a_bit
; bb0:
;     %2:general = COPY rdi
;     %1:general = COPY rsi
;     %4:general = COPY rdx
;     %3:general = COPY rcx
;     %0:general = MOVE64_IF BT64_RR, above_or_equal, %3(tied), %4, %2, %1
;     rax = COPY %0
;     RET rax
