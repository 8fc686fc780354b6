; The halves of a pair, which legalization has made explicit.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=combine-again

define i96 @low_half(i96 %x) nounwind {
  %1 = call i96 @llvm.abs.i96(i96 %x, i1 false)
  ret i96 %1
}

define i32 @high_half_of_shift(i64 %x) nounwind {
  %1 = shl i64 %x, 40
  %2 = ashr i64 %1, 36
  %3 = trunc i64 %2 to i32
  ret i32 %3
}

; ---- expected output ----
; # low_half
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 r1:0
;     t3: i64,ch = CopyFromReg t1:1, Register:i64 r3:2
;     t5: i64 = Add t1, t3
;     t6: i64 = ByteSwap t5
;     t7: i64 = Ctpop t6
;     t8: ch,glue = CopyToReg t3:1, Register:i64 r1:0, t7
;     t10: ch = Return t8, t8:1
;
; # high_half_of_shift
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 r1:0
;     t4: i64 = Shl t1, Constant:i64<40>
;     t5: i64 = ByteSwap t4
;     t6: ch,glue = CopyToReg t1:1, Register:i64 r1:0, t5
;     t8: ch = Return t6, t6:1
