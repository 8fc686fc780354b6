; An operation on a pair becomes one on the half that is used.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=combine-again

define i32 @narrow_operation(i64 %x, i64 %y) nounwind {
  %1 = add i64 %x, %y
  %2 = trunc i64 %1 to i32
  ret i32 %2
}

define i32 @narrow_shift(i64 %x) nounwind {
  %1 = shl i64 %x, 3
  %2 = trunc i64 %1 to i32
  ret i32 %2
}

define i32 @shift_high_half(i64 %x) nounwind {
  %1 = lshr i64 %x, 35
  %2 = trunc i64 %1 to i32
  ret i32 %2
}

; ---- expected output ----
; # narrow_operation
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 r1:0
;     t3: i64,ch = CopyFromReg t1:1, Register:i64 r3:2
;     t7: i32 = Truncate t1
;     t8: i32 = Truncate t3
;     t9: i32 = Add t7, t8
;     t10: ch,glue = CopyToReg t3:1, Register:i32 r0, t9
;     t12: ch = Return t10, t10:1
;
; # narrow_shift
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 r1:0
;     t6: i32 = Truncate t1
;     t8: i32 = Shl t6, Constant:i32<3>
;     t9: ch,glue = CopyToReg t1:1, Register:i32 r0, t8
;     t11: ch = Return t9, t9:1
;
; # shift_high_half
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 r1:0
;     t6: i32 = ExtractHalf<High> t1
;     t8: i32 = Srl t6, Constant:i32<3>
;     t9: ch,glue = CopyToReg t1:1, Register:i32 r0, t8
;     t11: ch = Return t9, t9:1
