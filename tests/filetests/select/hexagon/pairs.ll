; Register pairs and predicates that legalization leaves.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=emit

define <8 x i1> @constant_mask() nounwind {
  ret <8 x i1> splat (i1 0)
}

define i96 @extend_word(i96 %x) nounwind {
  %1 = call i96 @llvm.abs.i96(i96 %x, i1 false)
  ret i96 %1
}

define i32 @number_below(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.fshl.i32(i32 %x, i32 5, i32 %y)
  ret i32 %1
}

define i32 @number_above(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.fshl.i32(i32 5, i32 %x, i32 %y)
  ret i32 %1
}

define i96 @not(i96 %x, i96 %y) nounwind {
  %1 = call i96 @llvm.sadd.sat.i96(i96 %x, i96 %y)
  ret i96 %1
}
