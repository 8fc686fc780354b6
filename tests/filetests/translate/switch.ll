; A dense switch becomes a range check and a jump table.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=translate

define i32 @pick(i32 %key) nounwind {
  switch i32 %key, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %a  i32 4, label %d  i32 5, label %b ]
a:
  ret i32 10
b:
  ret i32 21
c:
  ret i32 32
d:
  ret i32 43
other:
  ret i32 0
}

; ---- expected output ----
; # pick
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t5: i1 = SetCC<UGt> t1, Constant:i32<5>
;     t6: ch = BrCond<bb2, bb1> t1:1, t5
; bb1:
;     t7: i32 = CopyFromReg t0, Register:i32 %t1
;     t8: ch = BrJumpTable<label0> t0, t7
; bb2:
;     t9: ch,glue = CopyToReg t0, Register:i32 a0, Constant:i32<0>
;     t11: ch = Return t9, t9:1
; bb5:
;     t13: ch,glue = CopyToReg t0, Register:i32 a0, Constant:i32<32>
;     t15: ch = Return t13, t13:1
; bb3:
;     t17: ch,glue = CopyToReg t0, Register:i32 a0, Constant:i32<10>
;     t19: ch = Return t17, t17:1
; bb6:
;     t21: ch,glue = CopyToReg t0, Register:i32 a0, Constant:i32<43>
;     t23: ch = Return t21, t21:1
; bb4:
;     t25: ch,glue = CopyToReg t0, Register:i32 a0, Constant:i32<21>
;     t27: ch = Return t25, t25:1
