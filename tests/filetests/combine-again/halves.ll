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
;     t1: i32,ch = CopyFromReg t0, Register:i32 r0
;     t3: i64,ch = CopyFromReg t1:1, Register:i64 r3:2
;     t5: i64,ch = CopyFromReg t3:1, Register:i64 r5:4
;     t7: i64 = SignExtendInReg<32> t5
;     t9: i64 = Sra t7, Constant:i64<63>
;     t10: i64 = Xor t3, t9
;     t11: i64 = Xor t7, t9
;     t13: i64 = Xor t9, Constant:i64<-1>
;     t15: i64,i1 = AddCarry t10, t13, Constant:i1<-1>
;     t20: i64,i1 = AddCarry t11, t13, t15:1
;     t23: i32 = Add t1, Constant:i32<8>
;     t25: i32 = Truncate t15
;     t26: i32 = ExtractHalf<High> t15
;     t28: i32 = Add t1, Constant:i32<4>
;     t29: ch = Store t5:1, t25, t1  ; 4 bytes at Unknown, align 4
;     t30: ch = Store t5:1, t26, t28  ; 4 bytes at Unknown, align 4
;     t31: ch = TokenFactor t29, t30
;     t32: i32 = Truncate t20
;     t33: ch = Store t5:1, t32, t23  ; 4 bytes at Unknown, align 4
;     t34: ch = TokenFactor t31, t33
;     t35: ch = Return t34
;
; # high_half_of_shift
; bb0:
;     t1: i64,ch = CopyFromReg t0, Register:i64 r1:0
;     t9: i32 = Truncate t1
;     t11: i32 = Shl t9, Constant:i32<8>
;     t13: i32 = Sra t11, Constant:i32<4>
;     t14: ch,glue = CopyToReg t1:1, Register:i32 r0, t13
;     t16: ch = Return t14, t14:1
