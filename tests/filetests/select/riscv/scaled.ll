; Zba.
; flags: -mtriple=riscv64 -mattr=+m,+zba -stop-after=emit

define i64 @scaled_sum(i64 %x, i64 %y) nounwind {
  %1 = shl i64 %x, 3
  %2 = add i64 %1, %y
  ret i64 %2
}

define i64 @scaled_word(i32 %x, i64 %y) nounwind {
  %1 = zext i32 %x to i64
  %2 = shl i64 %1, 2
  %3 = add i64 %y, %2
  ret i64 %3
}

define i64 @masked_word(i64 %x, i64 %y) nounwind {
  %1 = shl i64 %x, 1
  %2 = and i64 %1, 8589934590
  %3 = add i64 %2, %y
  ret i64 %3
}

define i64 @add_word(i32 %x, i64 %y) nounwind {
  %1 = zext i32 %x to i64
  %2 = add i64 %1, %y
  ret i64 %2
}

define i64 @scaled_product(i64 %x, i64 %y) nounwind {
  %1 = mul i64 %x, 24
  %2 = add i64 %1, %y
  ret i64 %2
}

define i64 @far_offset(i64 %x) nounwind {
  %1 = add i64 %x, 8200
  ret i64 %1
}

define i64 @times_9(i64 %x) nounwind {
  %1 = mul i64 %x, 9
  ret i64 %1
}

define i64 @times_80(i64 %x) nounwind {
  %1 = mul i64 %x, 80
  ret i64 %1
}

define i64 @times_45(i64 %x) nounwind {
  %1 = mul i64 %x, 45
  ret i64 %1
}

define i64 @scale_masked_word(i64 %x) nounwind {
  %1 = shl i64 %x, 4
  %2 = and i64 %1, 68719476720
  ret i64 %2
}

define i64 @inner_word(i64 %x) nounwind {
  %1 = and i64 %x, 68719476720
  ret i64 %1
}

define i64 @small_times_45(i64 %x) nounwind minsize {
  %1 = mul i64 %x, 45
  ret i64 %1
}

define i64 @scale_word(i32 %x) nounwind {
  %1 = zext i32 %x to i64
  %2 = shl i64 %1, 5
  ret i64 %2
}

define i64 @extend_word(i32 %x) nounwind {
  %1 = zext i32 %x to i64
  ret i64 %1
}

; ---- expected output ----
; # scaled_sum
;     .option    push
;     .option    norelax
;     .option    norvc
;     sh3add    a0, a0, a1
;     ret
;     .option    pop
;
; # scaled_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     sh2add.uw    a0, a0, a1
;     ret
;     .option    pop
;
; # masked_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     sh1add.uw    a0, a0, a1
;     ret
;     .option    pop
;
; # add_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     add.uw    a0, a0, a1
;     ret
;     .option    pop
;
; # scaled_product
;     .option    push
;     .option    norelax
;     .option    norvc
;     sh1add    a2, a0, a0
;     sh3add    a0, a2, a1
;     ret
;     .option    pop
;
; # far_offset
;     .option    push
;     .option    norelax
;     .option    norvc
;     li    a1, 1025
;     sh3add    a0, a1, a0
;     ret
;     .option    pop
;
; # times_9
;     .option    push
;     .option    norelax
;     .option    norvc
;     sh3add    a0, a0, a0
;     ret
;     .option    pop
;
; # times_80
;     .option    push
;     .option    norelax
;     .option    norvc
;     sh2add    a1, a0, a0
;     slli    a0, a1, 4
;     ret
;     .option    pop
;
; # times_45
;     .option    push
;     .option    norelax
;     .option    norvc
;     sh2add    a1, a0, a0
;     sh3add    a0, a1, a1
;     ret
;     .option    pop
;
; # scale_masked_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli.uw    a0, a0, 4
;     ret
;     .option    pop
;
; # inner_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     srli    a1, a0, 4
;     slli.uw    a0, a1, 4
;     ret
;     .option    pop
;
; # small_times_45
;     .option    push
;     .option    norelax
;     .option    norvc
;     li    a1, 45
;     mul    a0, a0, a1
;     ret
;     .option    pop
;
; # scale_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli.uw    a0, a0, 5
;     ret
;     .option    pop
;
; # extend_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     zext.w    a0, a0
;     ret
;     .option    pop
