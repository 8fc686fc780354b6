; Shapes that the combiner usually takes apart before selection.
; flags: -mtriple=riscv64 -mattr=+m,+a,+f,+d -disable-pass=combine,combine-again -stop-after=emit

define i64 @scale_high_word(i32 %x) nounwind {
  %1 = sext i32 %x to i64
  %2 = shl i64 %1, 40
  ret i64 %2
}

define i96 @extend_word(i96 %x) nounwind {
  %1 = call i96 @llvm.abs.i96(i96 %x, i1 false)
  ret i96 %1
}

define i96 @high_half(i96 %x) nounwind {
  %1 = call i96 @llvm.abs.i96(i96 %x, i1 false)
  %2 = trunc i96 %1 to i8
  %3 = sext i8 %2 to i96
  ret i96 %3
}

define i160 @low_half(i160 %x) nounwind {
  %1 = udiv i160 %x, 7
  ret i160 %1
}
