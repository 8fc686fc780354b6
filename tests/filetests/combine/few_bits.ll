; A test for one bit, or for at most one, needs no count where counting is slow.
; flags: -mtriple=riscv32 -stop-after=combine

define i1 @at_most_one(i32 %x) {
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  %is = icmp ult i32 %count, 2
  ret i1 %is
}

define i1 @just_one(i32 %x) {
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  %is = icmp eq i32 %count, 1
  ret i1 %is
}

; ---- expected output ----
; # at_most_one
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t7: i32 = Add t1, Constant:i32<-1>
;     t8: i32 = And t1, t7
;     t10: i1 = SetCC<Eq> t8, Constant:i32<0>
;     t11: i32 = Extend<Any> t10
;     t12: ch,glue = CopyToReg t1:1, Register:i32 a0, t11
;     t14: ch = Return t12, t12:1
;
; # just_one
; bb0:
;     t1: i32,ch = CopyFromReg t0, Register:i32 a0
;     t7: i32 = Add t1, Constant:i32<-1>
;     t8: i32 = Xor t1, t7
;     t9: i1 = SetCC<UGt> t8, t7
;     t10: i32 = Extend<Any> t9
;     t11: ch,glue = CopyToReg t1:1, Register:i32 a0, t10
;     t13: ch = Return t11, t11:1
