; Extensions and truncations.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=combine

define i32 @zero_extend_truncation(i32 %x) nounwind {
  %1 = udiv i32 %x, 2
  %2 = trunc i32 %1 to i8
  %3 = zext i8 %2 to i32
  ret i32 %3
}

define i32 @sign_extend_truncation(i32 %x) nounwind {
  %1 = udiv i32 %x, 2
  %2 = trunc i32 %1 to i8
  %3 = sext i8 %2 to i32
  ret i32 %3
}

define i64 @needless_zero_extension(i64 %x) nounwind {
  %1 = call i64 @llvm.ctpop.i64(i64 %x)
  %2 = trunc i64 %1 to i32
  %3 = zext i32 %2 to i64
  ret i64 %3
}

define i64 @needless_sign_extension(i64 %x) nounwind {
  %1 = call i64 @llvm.ctpop.i64(i64 %x)
  %2 = trunc i64 %1 to i32
  %3 = sext i32 %2 to i64
  ret i64 %3
}

; ---- expected output ----
; # zero_extend_truncation
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t6: i32 = Srl t1, Constant:i32<1>
;     t10: i32 = And t6, Constant:i32<255>
;     t11: ch,glue = CopyToReg t1:1, Register:i32 r0, t10
;     t13: ch = Return t11, t11:1
;
; # sign_extend_truncation
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t6: i32 = Srl t1, Constant:i32<1>
;     t9: i32 = SignExtendInReg<8> t6
;     t10: ch,glue = CopyToReg t1:1, Register:i32 r0, t9
;     t12: ch = Return t10, t10:1
;
; # needless_zero_extension
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 r1:0
;     t3: i64 = Ctpop t1
;     t6: ch,glue = CopyToReg t1:1, Register:i64 r1:0, t3
;     t8: ch = Return t6, t6:1
;
; # needless_sign_extension
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 r1:0
;     t3: i64 = Ctpop t1
;     t6: ch,glue = CopyToReg t1:1, Register:i64 r1:0, t3
;     t8: ch = Return t6, t6:1
