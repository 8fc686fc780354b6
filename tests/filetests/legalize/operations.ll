; What the target lacks is expanded, or left to the runtime.
; flags: -mtriple=riscv32 -stop-after=legalize

define i32 @expanded(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.smin.i32(i32 %x, i32 %y)
  ret i32 %1
}

define i32 @called(i32 %x, i32 %y) nounwind {
  %1 = mul i32 %x, %y
  ret i32 %1
}

; ---- expected output ----
; # expanded
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t5: i32 = SetCC<SLt> t1, t3
;     t6: i32 = Select t5, t1, t3
;     t7: ch,glue = CopyToReg t3:1, Register:i32 a0, t6
;     t9: ch = Return t7, t7:1
;
; # called
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t6: ch = CallSeqStart<0> t0
;     t7: ch,glue = CopyToReg t6, Register:i32 a0, t1
;     t9: ch,glue = CopyToReg t7, Register:i32 a1, t3, t7:1
;     t11: ch,glue = Call t9, TargetAddress:i32<@__mulsi3>, t9:1
;     t13: ch,glue = CallSeqEnd t11, t11:1
;     t15: i32,ch,glue = CopyFromReg t13, Register:i32 a0, t13:1
;     t18: ch,glue = CopyToReg t3:1, Register:i32 a0, t15
;     t20: ch = Return t18, t18:1
