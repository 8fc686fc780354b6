; Operations that are simplified while they are still one node.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=combine

define i64 @parity(i64 %x) nounwind {
  %1 = call i64 @llvm.ctpop.i64(i64 %x)
  %2 = and i64 %1, 1
  ret i64 %2
}

define i64 @funnel_left_by_zero(i64 %x, i64 %y) nounwind {
  %1 = call i64 @llvm.fshl.i64(i64 %x, i64 %y, i64 0)
  ret i64 %1
}

define i64 @funnel_right_by_zero(i64 %x, i64 %y) nounwind {
  %1 = call i64 @llvm.fshr.i64(i64 %x, i64 %y, i64 0)
  ret i64 %1
}

; ---- expected output ----
; # parity
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t5: i64 = BuildPair t1, t3
;     t9: i64 = Parity t5
;     t10: i32 = ExtractHalf<Low> t9
;     t13: ch,glue = CopyToReg t3:1, Register:i32 a0, t10
;     t15: ch,glue = CopyToReg t13, Register:i32 a1, Constant:i32<0>, t13:1
;     t17: ch = Return t15, t15:1
;
; # funnel_left_by_zero
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t5: i32,ch = CopyFromReg t3:1, Register:i32 a2
;     t7: i32,ch = CopyFromReg t5:1, Register:i32 a3
;     t13: ch,glue = CopyToReg t7:1, Register:i32 a0, t1
;     t15: ch,glue = CopyToReg t13, Register:i32 a1, t3, t13:1
;     t17: ch = Return t15, t15:1
;
; # funnel_right_by_zero
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 a1
;     t5: i32,ch = CopyFromReg t3:1, Register:i32 a2
;     t7: i32,ch = CopyFromReg t5:1, Register:i32 a3
;     t13: ch,glue = CopyToReg t7:1, Register:i32 a0, t5
;     t15: ch,glue = CopyToReg t13, Register:i32 a1, t7, t13:1
;     t17: ch = Return t15, t15:1
