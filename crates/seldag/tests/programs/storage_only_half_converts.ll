; The conversions for `__fp16` round once, from either precision.
@third = global float 0x3FD5555560000000
; Just above a tie, which rounding through a float would lose.
@near = global double 0x3FF0020000000001

define i32 @main() {
  %third = load volatile float, ptr @third
  %near = load volatile double, ptr @near
  %a = call i16 @llvm.convert.to.fp16.f32(float %third)
  %b = call i16 @llvm.convert.to.fp16.f64(double %near)
  %c = call float @llvm.convert.from.fp16.f32(i16 %a)
  %d = call double @llvm.convert.from.fp16.f64(i16 %b)
  %c.bad = fcmp une float %c, 0x3FD5540000000000
  %d.bad = fcmp une double %d, 0x3FF0040000000000
  %first = zext i1 %c.bad to i32
  %status = select i1 %d.bad, i32 2, i32 %first
  ret i32 %status
}
