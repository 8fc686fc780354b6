; Rules for a target whose compares give a word, and whose words are kept sign-extended.
; flags: -mtriple=riscv64 -mattr=+m,+a,+f,+d -stop-after=combine-again

define i64 @extend_natural(i32 %x) nounwind {
  %1 = lshr i32 %x, 1
  %2 = zext i32 %1 to i64
  ret i64 %2
}

define i64 @compare_boolean(i1 %p) nounwind {
  %1 = icmp ne i1 %p, false
  %2 = zext i1 %1 to i64
  ret i64 %2
}

define i64 @compare_neighbour(i64 %x, i64 %y, i64 %z) nounwind {
  %1 = icmp sgt i64 %x, -1
  %2 = select i1 %1, i64 %y, i64 %z
  ret i64 %2
}

; ---- expected output ----
; # extend_natural
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 a0
;     t3: i32 = Truncate t1
;     t5: i32 = Srl t3, Constant:i32<1>
;     t7: i64 = Extend<Sign> t5
;     t8: ch,glue = CopyToReg t1:1, Register:i64 a0, t7
;     t10: ch = Return t8, t8:1
;
; # compare_boolean
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 a0
;     t3: i32 = Truncate t1
;     t5: i32 = And t3, Constant:i32<1>
;     t9: i64 = Extend<Sign> t5
;     t10: ch,glue = CopyToReg t1:1, Register:i64 a0, t9
;     t12: ch = Return t10, t10:1
;
; # compare_neighbour
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 a0
;     t3: i64,ch = CopyFromReg t1:1, Register:i64 a1
;     t5: i64,ch = CopyFromReg t3:1, Register:i64 a2
;     t10: i32 = SetCC<SGe> t1, Constant:i64<0>
;     t11: i64 = Select t10, t3, t5
;     t12: ch,glue = CopyToReg t5:1, Register:i64 a0, t11
;     t14: ch = Return t12, t12:1
