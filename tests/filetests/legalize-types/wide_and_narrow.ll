; A wide integer is cut in two, and a narrow one is promoted.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=legalize-types

define i64 @wide(i64 %x, i64 %y) nounwind {
  %1 = xor i64 %x, %y
  ret i64 %1
}

define i64 @narrow(i8 %x, i8 %y) nounwind {
  %1 = udiv i8 %x, %y
  %2 = zext i8 %1 to i64
  ret i64 %2
}

; ---- expected output ----
; # wide
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t5: i32,ch = CopyFromReg t3:1, Register:i32 a2
;     t7: i32,ch = CopyFromReg t5:1, Register:i32 a3
;     t9: i32 = Xor t1, t5
;     t10: i32 = Xor t3, t7
;     t11: ch,glue = CopyToReg t7:1, Register:i32 a0, t9
;     t13: ch,glue = CopyToReg t11, Register:i32 a1, t10, t11:1
;     t15: ch = Return t13, t13:1
;
; # narrow
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t5: i8 = Truncate t1
;     t6: i8 = Truncate t3
;     t7: i8 = Div<Unsigned> t5, t6
;     t8: i32 = Extend<Zero> t7
;     t10: ch,glue = CopyToReg t3:1, Register:i32 a0, t8
;     t12: ch,glue = CopyToReg t10, Register:i32 a1, Constant:i32<0>, t10:1
;     t14: ch = Return t12, t12:1
