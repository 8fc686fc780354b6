; Single and double floats.
; flags: -mtriple=riscv64 -mattr=+m,+a,+f,+d -stop-after=emit

define float @add_singles(float %x, float %y) nounwind {
  %1 = fadd float %x, %y
  ret float %1
}

define double @add_doubles(double %x, double %y) nounwind {
  %1 = fadd double %x, %y
  ret double %1
}

define double @multiply_doubles(double %x, double %y) nounwind {
  %1 = fmul double %x, %y
  ret double %1
}

define float @multiply_add(float %x, float %y, float %z) nounwind {
  %1 = call float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %1
}

define float @least_single(float %x, float %y) nounwind {
  %1 = call float @llvm.minnum.f32(float %x, float %y)
  ret float %1
}

define float @negate_single(float %x) nounwind {
  %1 = fneg float %x
  ret float %1
}

define double @absolute_double(double %x) nounwind {
  %1 = call double @llvm.fabs.f64(double %x)
  ret double %1
}

define i1 @compare_singles(float %x, float %y) nounwind {
  %1 = fcmp oeq float %x, %y
  ret i1 %1
}

define i1 @compare_doubles(double %x, double %y) nounwind {
  %1 = fcmp ogt double %x, %y
  ret i1 %1
}

define double @resize(float %x) nounwind {
  %1 = fpext float %x to double
  ret double %1
}

define i32 @to_signed(float %x) nounwind {
  %1 = fptosi float %x to i32
  ret i32 %1
}

define i64 @to_unsigned(double %x) nounwind {
  %1 = fptoui double %x to i64
  ret i64 %1
}

define float @from_signed(i64 %x) nounwind {
  %1 = sitofp i64 %x to float
  ret float %1
}

define double @from_unsigned(i32 %x) nounwind {
  %1 = uitofp i32 %x to double
  ret double %1
}

define float @single() nounwind {
  ret float 1.5
}

define double @whole_double() nounwind {
  ret double 3.0
}

define double @double() nounwind {
  ret double 0.5
}

define float @move_bits(i32 %x) nounwind {
  %1 = bitcast i32 %x to float
  ret float %1
}

define float @negate_both(float %x, float %y, float %z) nounwind {
  %1 = fneg float %x
  %2 = fneg float %z
  %3 = call float @llvm.fma.f32(float %1, float %y, float %2)
  ret float %3
}

define double @negate_first_factor(double %x, double %y, double %z) nounwind {
  %1 = fneg double %x
  %2 = call double @llvm.fma.f64(double %1, double %y, double %z)
  ret double %2
}

define double @negate_second_factor(double %x, double %y, double %z) nounwind {
  %1 = fneg double %y
  %2 = call double @llvm.fma.f64(double %x, double %1, double %z)
  ret double %2
}

define float @negate_addend(float %x, float %y, float %z) nounwind {
  %1 = fneg float %z
  %2 = call float @llvm.fma.f32(float %x, float %y, float %1)
  ret float %2
}

define double @square_root(double %x) nounwind {
  %1 = call double @llvm.sqrt.f64(double %x)
  ret double %1
}

define double @greatest_double(double %x, double %y) nounwind {
  %1 = call double @llvm.maxnum.f64(double %x, double %y)
  ret double %1
}

define float @freeze(float %x, float %y) nounwind {
  %1 = fadd float %x, %y
  %2 = freeze float %1
  ret float %2
}

; ---- expected output ----
; # add_singles
;     .option    push
;     .option    norelax
;     .option    norvc
;     fadd.s    fa0, fa0, fa1
;     ret
;     .option    pop
;
; # add_doubles
;     .option    push
;     .option    norelax
;     .option    norvc
;     fadd.d    fa0, fa0, fa1
;     ret
;     .option    pop
;
; # multiply_doubles
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmul.d    fa0, fa0, fa1
;     ret
;     .option    pop
;
; # multiply_add
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmadd.s    fa0, fa0, fa1, fa2
;     ret
;     .option    pop
;
; # least_single
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmin.s    fa0, fa0, fa1
;     ret
;     .option    pop
;
; # negate_single
;     .option    push
;     .option    norelax
;     .option    norvc
;     fneg.s    fa0, fa0
;     ret
;     .option    pop
;
; # absolute_double
;     .option    push
;     .option    norelax
;     .option    norvc
;     fabs.d    fa0, fa0
;     ret
;     .option    pop
;
; # compare_singles
;     .option    push
;     .option    norelax
;     .option    norvc
;     feq.s    a0, fa0, fa1
;     ret
;     .option    pop
;
; # compare_doubles
;     .option    push
;     .option    norelax
;     .option    norvc
;     flt.d    a0, fa1, fa0
;     ret
;     .option    pop
;
; # resize
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.d.s    fa0, fa0
;     ret
;     .option    pop
;
; # to_signed
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.w.s    a0, fa0, rtz
;     ret
;     .option    pop
;
; # to_unsigned
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.lu.d    a0, fa0, rtz
;     ret
;     .option    pop
;
; # from_signed
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.s.l    fa0, a0
;     ret
;     .option    pop
;
; # from_unsigned
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.d.wu    fa0, a0
;     ret
;     .option    pop
;
; # single
;     .option    push
;     .option    norelax
;     .option    norvc
;     lui    a0, 261120
;     fmv.w.x    fa0, a0
;     ret
;     .option    pop
;
; # whole_double
;     .option    push
;     .option    norelax
;     .option    norvc
;     li    a0, 3
;     fcvt.d.w    fa0, a0
;     ret
;     .option    pop
;
; # double
;     .option    push
;     .option    norelax
;     .option    norvc
;     li    a0, 511
;     slli    a0, a0, 53
;     fmv.d.x    fa0, a0
;     ret
;     .option    pop
;
; # move_bits
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmv.w.x    fa0, a0
;     ret
;     .option    pop
;
; # negate_both
;     .option    push
;     .option    norelax
;     .option    norvc
;     fnmadd.s    fa0, fa0, fa1, fa2
;     ret
;     .option    pop
;
; # negate_first_factor
;     .option    push
;     .option    norelax
;     .option    norvc
;     fnmsub.d    fa0, fa0, fa1, fa2
;     ret
;     .option    pop
;
; # negate_second_factor
;     .option    push
;     .option    norelax
;     .option    norvc
;     fnmsub.d    fa0, fa0, fa1, fa2
;     ret
;     .option    pop
;
; # negate_addend
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmsub.s    fa0, fa0, fa1, fa2
;     ret
;     .option    pop
;
; # square_root
;     .option    push
;     .option    norelax
;     .option    norvc
;     fsqrt.d    fa0, fa0
;     ret
;     .option    pop
;
; # greatest_double
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmax.d    fa0, fa0, fa1
;     ret
;     .option    pop
;
; # freeze
;     .option    push
;     .option    norelax
;     .option    norvc
;     fadd.s    fa5, fa0, fa1
;     fmv.s    fa0, fa5
;     ret
;     .option    pop
