; Shifts of shifts and of masks.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=combine-again

define i32 @shift_twice(i32 %x) nounwind {
  %1 = shl i32 %x, 2
  %2 = shl i32 %1, 3
  ret i32 %2
}

define i32 @clear_high_bits(i32 %x) nounwind {
  %1 = shl i32 %x, 4
  %2 = lshr i32 %1, 4
  ret i32 %2
}

define i32 @clear_low_bits(i32 %x) nounwind {
  %1 = lshr i32 %x, 4
  %2 = shl i32 %1, 4
  ret i32 %2
}

define i32 @extend_by_shifts(i32 %x) nounwind {
  %1 = shl i32 %x, 24
  %2 = ashr i32 %1, 24
  ret i32 %2
}

define i32 @shift_mask(i32 %x) nounwind {
  %1 = and i32 %x, 4080
  %2 = lshr i32 %1, 4
  ret i32 %2
}

; ---- expected output ----
; # shift_twice
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t8: i32 = Shl t1, Constant:i32<5>
;     t9: ch,glue = CopyToReg t1:1, Register:i32 a0, t8
;     t11: ch = Return t9, t9:1
;
; # clear_high_bits
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t7: i32 = And t1, Constant:i32<268435455>
;     t8: ch,glue = CopyToReg t1:1, Register:i32 a0, t7
;     t10: ch = Return t8, t8:1
;
; # clear_low_bits
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t7: i32 = And t1, Constant:i32<-16>
;     t8: ch,glue = CopyToReg t1:1, Register:i32 a0, t7
;     t10: ch = Return t8, t8:1
;
; # extend_by_shifts
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t6: i32 = SignExtendInReg<8> t1
;     t7: ch,glue = CopyToReg t1:1, Register:i32 a0, t6
;     t9: ch = Return t7, t7:1
;
; # shift_mask
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t7: i32 = Srl t1, Constant:i32<4>
;     t9: i32 = And t7, Constant:i32<255>
;     t10: ch,glue = CopyToReg t1:1, Register:i32 a0, t9
;     t12: ch = Return t10, t10:1
