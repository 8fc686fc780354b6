; Floats on the scalar core.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=emit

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

; ---- expected output ----
; # add_singles
;     {
;         r0 = sfadd(r0,r1)
;         jumpr r31
;     }
;
; # add_doubles
;     {
;         r1:0 = dfadd(r1:0,r3:2)
;         jumpr r31
;     }
;
; # multiply_doubles
;     {
;         r5:4 = dfmpyfix(r1:0,r3:2)
;         r7:6 = dfmpyfix(r3:2,r1:0)
;     }
;     {
;         r1:0 = dfmpyll(r5:4,r7:6)
;     }
;     {
;         r1:0 += dfmpylh(r5:4,r7:6)
;     }
;     {
;         r1:0 += dfmpylh(r7:6,r5:4)
;     }
;     {
;         r1:0 += dfmpyhh(r5:4,r7:6)
;         jumpr r31
;     }
;
; # multiply_add
;     {
;         r2 += sfmpy(r0,r1)
;     }
;     {
;         r0 = r2
;         jumpr r31
;     }
;
; # least_single
;     {
;         r0 = sfmin(r0,r1)
;         jumpr r31
;     }
;
; # negate_single
;     {
;         r0 = togglebit(r0,#31)
;         jumpr r31
;     }
;
; # absolute_double
;     {
;         r1 = clrbit(r1,#31)
;         jumpr r31
;     }
;
; # compare_singles
;     {
;         p0 = sfcmp.eq(r0,r1)
;         if (p0.new) r0 = #1
;         if (!p0.new) r0 = #0
;         jumpr r31
;     }
;
; # compare_doubles
;     {
;         p0 = dfcmp.gt(r1:0,r3:2)
;         if (p0.new) r0 = #1
;         if (!p0.new) r0 = #0
;         jumpr r31
;     }
;
; # resize
;     {
;         r1:0 = convert_sf2df(r0)
;         jumpr r31
;     }
;
; # to_signed
;     {
;         r0 = convert_sf2w(r0):chop
;         jumpr r31
;     }
;
; # to_unsigned
;     {
;         r1:0 = convert_df2ud(r1:0):chop
;         jumpr r31
;     }
;
; # from_signed
;     {
;         r0 = convert_d2sf(r1:0)
;         jumpr r31
;     }
;
; # from_unsigned
;     {
;         r1:0 = convert_uw2df(r0)
;         jumpr r31
;     }
