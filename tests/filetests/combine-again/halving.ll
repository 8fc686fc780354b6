; Halving a signed number reads its sign with one shift.
; flags: -mtriple=hexagon-unknown-linux-musl -stop-after=combine-again

define i32 @sign(i32 %x) {
  %signs = ashr i32 %x, 5
  %sign = lshr i32 %signs, 31
  ret i32 %sign
}

define i32 @half(i32 %x) {
  %half = sdiv i32 %x, 2
  ret i32 %half
}

; ---- expected output ----
; # sign
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t7: i32 = Srl t1, Constant:i32<31>
;     t8: ch,glue = CopyToReg t1:1, Register:i32 r0, t7
;     t10: ch = Return t8, t8:1
;
; # half
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t6: i32 = Srl t1, Constant:i32<31>
;     t7: i32 = Add t1, t6
;     t9: i32 = Sra t7, Constant:i32<1>
;     t10: ch,glue = CopyToReg t1:1, Register:i32 r0, t9
;     t12: ch = Return t10, t10:1
