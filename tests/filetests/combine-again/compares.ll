; Compares of sums, differences and truth values.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=combine-again

define i1 @invert_compare(i32 %x, i32 %y) nounwind {
  %1 = icmp slt i32 %x, %y
  %2 = xor i1 %1, true
  ret i1 %2
}

define i1 @extension_is_set(i1 %p) nounwind {
  %1 = zext i1 %p to i32
  %2 = icmp ne i32 %1, 0
  ret i1 %2
}

define i1 @extension_is_clear(i1 %p) nounwind {
  %1 = zext i1 %p to i32
  %2 = icmp eq i32 %1, 0
  ret i1 %2
}

define i1 @compare_difference(i32 %x, i32 %y) nounwind {
  %1 = sub i32 %x, %y
  %2 = icmp eq i32 %1, 0
  ret i1 %2
}

define i1 @compare_sum(i32 %x) nounwind {
  %1 = add i32 %x, 3
  %2 = icmp eq i32 %1, 7
  ret i1 %2
}

define i32 @select_inverse(i1 %p, i32 %x, i32 %y) nounwind {
  %1 = xor i1 %p, true
  %2 = select i1 %1, i32 %x, i32 %y
  ret i32 %2
}

; ---- expected output ----
; # invert_compare
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 r1
;     t8: i1 = SetCC<SGe> t1, t3
;     t9: i32 = Extend<Any> t8
;     t10: ch,glue = CopyToReg t3:1, Register:i32 r0, t9
;     t12: ch = Return t10, t10:1
;
; # extension_is_set
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t7: ch,glue = CopyToReg t1:1, Register:i32 r0, t1
;     t9: ch = Return t7, t7:1
;
; # extension_is_clear
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t3: i1 = Truncate t1
;     t8: i1 = Xor t3, Constant:i1<-1>
;     t9: i32 = Extend<Any> t8
;     t10: ch,glue = CopyToReg t1:1, Register:i32 r0, t9
;     t12: ch = Return t10, t10:1
;
; # compare_difference
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 r1
;     t8: i1 = SetCC<Eq> t1, t3
;     t9: i32 = Extend<Any> t8
;     t10: ch,glue = CopyToReg t3:1, Register:i32 r0, t9
;     t12: ch = Return t10, t10:1
;
; # compare_sum
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t8: i1 = SetCC<Eq> t1, Constant:i32<4>
;     t9: i32 = Extend<Any> t8
;     t10: ch,glue = CopyToReg t1:1, Register:i32 r0, t9
;     t12: ch = Return t10, t10:1
;
; # select_inverse
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t3: i32,ch = CopyFromReg t1:1, Register:i32 r1
;     t5: i32,ch = CopyFromReg t3:1, Register:i32 r2
;     t7: i1 = Truncate t1
;     t11: i32 = Select t7, t5, t3
;     t12: ch,glue = CopyToReg t5:1, Register:i32 r0, t11
;     t14: ch = Return t12, t12:1
