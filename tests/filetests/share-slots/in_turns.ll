; Two arrays take turns in one slot. The third lives beside both.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=share-slots

declare void @use(ptr, ptr)

define void @in_turns() nounwind {
  %first = alloca [64 x i8]
  %second = alloca [32 x i8]
  %outer = alloca [16 x i8]
  call void @llvm.lifetime.start.p0(ptr %outer)
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @use(ptr %first, ptr %outer)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @use(ptr %second, ptr %outer)
  call void @llvm.lifetime.end.p0(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %outer)
  ret void
}

; ---- expected output ----
; # in_turns
; bb0:
;     t4: ch = CallSeqStart<0> t0
;     t5: ch,glue = CopyToReg t4, Register:i32 a0, FrameIndex:i32<slot0>
;     t7: ch,glue = CopyToReg t5, Register:i32 a1, FrameIndex:i32<slot1>, t5:1
;     t9: ch,glue = Call t7, TargetAddress:i32<@use>, t7:1
;     t11: ch,glue = CallSeqEnd t9, t9:1
;     t13: ch = CallSeqStart<0> t11
;     t14: ch,glue = CopyToReg t13, Register:i32 a0, FrameIndex:i32<slot0>
;     t16: ch,glue = CopyToReg t14, Register:i32 a1, FrameIndex:i32<slot1>, t14:1
;     t18: ch,glue = Call t16, TargetAddress:i32<@use>, t16:1
;     t20: ch,glue = CallSeqEnd t18, t18:1
;     t22: ch = Return t20
