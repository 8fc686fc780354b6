; Zfh.
; flags: -mtriple=riscv64 -mattr=+d,+zfh -stop-after=emit

define half @add_one(half %x) nounwind {
  %1 = fadd half %x, 1.0
  ret half %1
}

define half @frozen(half %x) nounwind {
  %1 = freeze half %x
  ret half %1
}

define double @extend(half %x) nounwind {
  %1 = fpext half %x to double
  ret double %1
}

define half @round(float %x) nounwind {
  %1 = fptrunc float %x to half
  ret half %1
}

define half @negate_both(half %x, half %y, half %z) nounwind {
  %1 = fneg half %x
  %2 = fneg half %z
  %3 = call half @llvm.fma(half %1, half %y, half %2)
  ret half %3
}

define half @negate_product(half %x, half %y, half %z) nounwind {
  %1 = fneg half %x
  %2 = call half @llvm.fma(half %1, half %y, half %z)
  ret half %2
}

define half @negate_addend(half %x, half %y, half %z) nounwind {
  %1 = fneg half %z
  %2 = call half @llvm.fma(half %x, half %y, half %1)
  ret half %2
}

define half @multiply_add(half %x, half %y, half %z) nounwind {
  %1 = call half @llvm.fma(half %x, half %y, half %z)
  ret half %1
}

define half @negate(half %x) nounwind {
  %1 = fneg half %x
  ret half %1
}

define half @square_root(half %x) nounwind {
  %1 = call half @llvm.sqrt(half %x)
  ret half %1
}

define half @least(half %x, half %y) nounwind {
  %1 = call half @llvm.minnum(half %x, half %y)
  ret half %1
}

define i1 @greater(half %x, half %y) nounwind {
  %1 = fcmp ogt half %x, %y
  ret i1 %1
}

define i32 @to_signed(half %x) nounwind {
  %1 = fptosi half %x to i32
  ret i32 %1
}

define i64 @to_unsigned(half %x) nounwind {
  %1 = fptoui half %x to i64
  ret i64 %1
}

define half @from_signed(i64 %x) nounwind {
  %1 = sitofp i64 %x to half
  ret half %1
}

define half @from_unsigned(i32 %x) nounwind {
  %1 = uitofp i32 %x to half
  ret half %1
}

define i16 @bits(ptr %p) nounwind {
  %1 = load half, ptr %p
  %2 = fmul half %1, %1
  %3 = bitcast half %2 to i16
  ret i16 %3
}

; ---- expected output ----
; # add_one
;     .option    push
;     .option    norelax
;     .option    norvc
;     lui    a0, 4
;     addi    a0, a0, -1024
;     fmv.h.x    fa5, a0
;     fadd.h    fa0, fa0, fa5
;     ret
;     .option    pop
;
; # frozen
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmv.x.h    a0, fa0
;     fmv.h.x    fa0, a0
;     ret
;     .option    pop
;
; # extend
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.d.h    fa0, fa0
;     ret
;     .option    pop
;
; # round
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.h.s    fa0, fa0
;     ret
;     .option    pop
;
; # negate_both
;     .option    push
;     .option    norelax
;     .option    norvc
;     fnmadd.h    fa0, fa0, fa1, fa2
;     ret
;     .option    pop
;
; # negate_product
;     .option    push
;     .option    norelax
;     .option    norvc
;     fnmsub.h    fa0, fa0, fa1, fa2
;     ret
;     .option    pop
;
; # negate_addend
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmsub.h    fa0, fa0, fa1, fa2
;     ret
;     .option    pop
;
; # multiply_add
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmadd.h    fa0, fa0, fa1, fa2
;     ret
;     .option    pop
;
; # negate
;     .option    push
;     .option    norelax
;     .option    norvc
;     fneg.h    fa0, fa0
;     ret
;     .option    pop
;
; # square_root
;     .option    push
;     .option    norelax
;     .option    norvc
;     fsqrt.h    fa0, fa0
;     ret
;     .option    pop
;
; # least
;     .option    push
;     .option    norelax
;     .option    norvc
;     fmin.h    fa0, fa0, fa1
;     ret
;     .option    pop
;
; # greater
;     .option    push
;     .option    norelax
;     .option    norvc
;     flt.h    a0, fa1, fa0
;     ret
;     .option    pop
;
; # to_signed
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.w.h    a0, fa0, rtz
;     ret
;     .option    pop
;
; # to_unsigned
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.lu.h    a0, fa0, rtz
;     ret
;     .option    pop
;
; # from_signed
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.h.l    fa0, a0
;     ret
;     .option    pop
;
; # from_unsigned
;     .option    push
;     .option    norelax
;     .option    norvc
;     fcvt.h.wu    fa0, a0
;     ret
;     .option    pop
;
; # bits
;     .option    push
;     .option    norelax
;     .option    norvc
;     flh    fa5, 0(a0)
;     fmul.h    fa4, fa5, fa5
;     fmv.x.h    a0, fa4
;     ret
;     .option    pop
