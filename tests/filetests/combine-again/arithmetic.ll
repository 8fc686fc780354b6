; Algebra on sums, products and quotients.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=combine-again

define i32 @reassociate(i32 %x) nounwind {
  %1 = and i32 %x, 4080
  %2 = and i32 %1, 63
  ret i32 %2
}

define i32 @add_negation(i32 %x, i32 %y) nounwind {
  %1 = sub i32 0, %y
  %2 = add i32 %x, %1
  ret i32 %2
}

define i32 @subtract_negation(i32 %x, i32 %y) nounwind {
  %1 = sub i32 0, %y
  %2 = sub i32 %x, %1
  ret i32 %2
}

define i32 @undo_subtraction(i32 %x, i32 %y) nounwind {
  %1 = sub i32 %x, %y
  %2 = add i32 %1, %y
  ret i32 %2
}

define i32 @undo_addition(i32 %x, i32 %y) nounwind {
  %1 = add i32 %x, %y
  %2 = sub i32 %1, %y
  ret i32 %2
}

define i32 @offset_difference(i32 %x) nounwind {
  %1 = sub i32 5, %x
  %2 = add i32 %1, 7
  ret i32 %2
}

define i32 @multiply_by_minus_one(i32 %x) nounwind {
  %1 = mul i32 %x, -1
  ret i32 %1
}

define i32 @divide_by_constant(i32 %x) nounwind {
  %1 = udiv i32 %x, 10
  ret i32 %1
}

define i32 @unsigned_remainder_by_power(i32 %x) nounwind {
  %1 = urem i32 %x, 8
  ret i32 %1
}

define i32 @remainder_by_constant(i32 %x) nounwind {
  %1 = urem i32 %x, 10
  ret i32 %1
}

; ---- expected output ----
; # reassociate
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t8: i32 = And t1, Constant:i32<48>
;     t9: ch,glue = CopyToReg t1:1, Register:i32 a0, t8
;     t11: ch = Return t9, t9:1
;
; # add_negation
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t8: i32 = Sub t1, t3
;     t9: ch,glue = CopyToReg t3:1, Register:i32 a0, t8
;     t11: ch = Return t9, t9:1
;
; # subtract_negation
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t8: i32 = Add t1, t3
;     t9: ch,glue = CopyToReg t3:1, Register:i32 a0, t8
;     t11: ch = Return t9, t9:1
;
; # undo_subtraction
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t7: ch,glue = CopyToReg t3:1, Register:i32 a0, t1
;     t9: ch = Return t7, t7:1
;
; # undo_addition
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t7: ch,glue = CopyToReg t3:1, Register:i32 a0, t1
;     t9: ch = Return t7, t7:1
;
; # offset_difference
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t8: i32 = Sub Constant:i32<12>, t1
;     t9: ch,glue = CopyToReg t1:1, Register:i32 a0, t8
;     t11: ch = Return t9, t9:1
;
; # multiply_by_minus_one
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t6: i32 = Sub Constant:i32<0>, t1
;     t7: ch,glue = CopyToReg t1:1, Register:i32 a0, t6
;     t9: ch = Return t7, t7:1
;
; # divide_by_constant
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t4: i32 = MulHigh<Unsigned> t1, Constant:i32<-858993459>
;     t6: i32 = Srl t4, Constant:i32<3>
;     t7: ch,glue = CopyToReg t1:1, Register:i32 a0, t6
;     t9: ch = Return t7, t7:1
;
; # unsigned_remainder_by_power
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t4: i32 = And t1, Constant:i32<7>
;     t5: ch,glue = CopyToReg t1:1, Register:i32 a0, t4
;     t7: ch = Return t5, t5:1
;
; # remainder_by_constant
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t5: i32 = MulHigh<Unsigned> t1, Constant:i32<-858993459>
;     t7: i32 = Srl t5, Constant:i32<3>
;     t8: i32 = Mul t7, Constant:i32<10>
;     t9: i32 = Sub t1, t8
;     t10: ch,glue = CopyToReg t1:1, Register:i32 a0, t9
;     t12: ch = Return t10, t10:1
