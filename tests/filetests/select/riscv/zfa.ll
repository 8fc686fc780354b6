; Zfa, and `half` with only Zfhmin.
; flags: -mtriple=riscv32 -mattr=+d,+zfa,+zfhmin -stop-after=emit

define double @constant(double %x) nounwind {
  %1 = fadd double %x, 0.3125
  ret double %1
}

define float @infinity(float %x) nounwind {
  %1 = fmul float %x, 0x7FF0000000000000
  ret float %1
}

define float @minimum(float %x, float %y) nounwind {
  %1 = call float @llvm.minimum(float %x, float %y)
  ret float %1
}

define double @maximum(double %x, double %y) nounwind {
  %1 = call double @llvm.maximum(double %x, double %y)
  ret double %1
}

define double @rounded(double %x) nounwind {
  %1 = call double @llvm.rint(double %x)
  ret double %1
}

define float @down(float %x) nounwind {
  %1 = call float @llvm.floor(float %x)
  ret float %1
}

define i64 @to_bits(double %x) nounwind {
  %1 = bitcast double %x to i64
  ret i64 %1
}

define double @from_bits(i64 %x) nounwind {
  %1 = bitcast i64 %x to double
  ret double %1
}

define half @add_halves(half %x, half %y) nounwind {
  %1 = fadd half %x, %y
  ret half %1
}

; ---- expected output ----
; # constant
;     .option    push
;     .option    norelax
;     .option    norvc
;     fli.d    fa5, 0.3125
;     fadd.d    fa0, fa0, fa5
;     ret
;     .option    pop
;
; # infinity
;     .option    push
;     .option    norelax
;     .option    norvc
;     fli.s    fa5, inf
;     fmul.s    fa0, fa0, fa5
;     ret
;     .option    pop
;
; # minimum
;     .option    push
;     .option    norelax
;     .option    norvc
;     fminm.s    fa0, fa0, fa1
;     ret
;     .option    pop
;
; # maximum
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmaxm.d    fa0, fa0, fa1
;     ret
;     .option    pop
;
; # rounded
;     .option    push
;     .option    norelax
;     .option    norvc
;     froundnx.d    fa0, fa0
;     ret
;     .option    pop
;
; # down
;     .option    push
;     .option    norelax
;     .option    norvc
;     fround.s    fa0, fa0, rdn
;     ret
;     .option    pop
;
; # to_bits
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmv.x.w    a0, fa0
;     fmvh.x.d    a1, fa0
;     ret
;     .option    pop
;
; # from_bits
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmvp.d.x    fa0, a0, a1
;     ret
;     .option    pop
;
; # add_halves
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.s.h    fa5, fa0
;     fcvt.s.h    fa4, fa1
;     fadd.s    fa3, fa5, fa4
;     fcvt.h.s    fa0, fa3
;     ret
;     .option    pop
