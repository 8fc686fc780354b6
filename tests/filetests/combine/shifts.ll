; Shifts of shifts and of masks.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=combine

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

define i32 @parity(i32 %x) nounwind {
  %1 = call i32 @llvm.ctpop.i32(i32 %x)
  %2 = and i32 %1, 1
  ret i32 %2
}

define i32 @funnel_left_by_zero(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 0)
  ret i32 %1
}

define i32 @funnel_right_by_zero(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.fshr.i32(i32 %x, i32 %y, i32 0)
  ret i32 %1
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
;
; # parity
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t6: i32 = Parity t1
;     t7: ch,glue = CopyToReg t1:1, Register:i32 a0, t6
;     t9: ch = Return t7, t7:1
;
; # funnel_left_by_zero
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t7: ch,glue = CopyToReg t3:1, Register:i32 a0, t1
;     t9: ch = Return t7, t7:1
;
; # funnel_right_by_zero
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t7: ch,glue = CopyToReg t3:1, Register:i32 a0, t3
;     t9: ch = Return t7, t7:1
