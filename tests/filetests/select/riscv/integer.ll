; Words and doublewords on RV64.
; flags: -mtriple=riscv64 -mattr=+m,+a,+f,+d -stop-after=emit

define i64 @zero_extend_word(i64 %x) nounwind {
  %1 = and i64 %x, 4294967295
  ret i64 %1
}

define i64 @extract(i64 %x) nounwind {
  %1 = lshr i64 %x, 4
  %2 = and i64 %1, 1048575
  ret i64 %2
}

define i64 @mask_of_shift(i64 %x) nounwind {
  %1 = shl i64 %x, 4
  %2 = and i64 %1, 16777200
  ret i64 %2
}

define i64 @keep_low_bits(i64 %x) nounwind {
  %1 = and i64 %x, 1048575
  ret i64 %1
}

define i64 @keep_high_bits(i64 %x) nounwind {
  %1 = and i64 %x, -1099511627776
  ret i64 %1
}

define i64 @scale_word(i32 %x) nounwind {
  %1 = zext i32 %x to i64
  %2 = shl i64 %1, 2
  ret i64 %2
}

define i64 @shift_of_mask(i64 %x) nounwind {
  %1 = and i64 %x, 1048575
  %2 = shl i64 %1, 2
  ret i64 %2
}

define i64 @scale_high_word(i32 %x) nounwind {
  %1 = sext i32 %x to i64
  %2 = shl i64 %1, 40
  ret i64 %2
}

define i64 @extend_word(i64 %x) nounwind {
  %1 = trunc i64 %x to i32
  %2 = sext i32 %1 to i64
  ret i64 %2
}

define i64 @extract_signed(i64 %x) nounwind {
  %1 = lshr i64 %x, 4
  %2 = trunc i64 %1 to i8
  %3 = sext i8 %2 to i64
  ret i64 %3
}

define i64 @extend_field(i64 %x) nounwind {
  %1 = trunc i64 %x to i16
  %2 = sext i16 %1 to i64
  ret i64 %2
}

define i64 @shift_signed_field(i64 %x) nounwind {
  %1 = trunc i64 %x to i16
  %2 = sext i16 %1 to i64
  %3 = ashr i64 %2, 3
  ret i64 %3
}

define i64 @add_to_word(i64 %x) nounwind {
  %1 = shl i64 %x, 32
  %2 = add i64 %1, 21474836480
  %3 = ashr i64 %2, 32
  ret i64 %3
}

define i64 @sign_extend(i32 %x) nounwind {
  %1 = sext i32 %x to i64
  ret i64 %1
}

define i64 @zero_extend(i32 %x) nounwind {
  %1 = zext i32 %x to i64
  ret i64 %1
}

define i32 @high_half(i64 %x) nounwind {
  %1 = lshr i64 %x, 32
  %2 = trunc i64 %1 to i32
  ret i32 %2
}

define i32 @add_number_to_word(i32 %x) nounwind {
  %1 = add i32 %x, 5
  ret i32 %1
}

define i32 @multiply_words(i32 %x, i32 %y) nounwind {
  %1 = mul i32 %x, %y
  ret i32 %1
}

define i32 @divide_words(i32 %x, i32 %y) nounwind {
  %1 = sdiv i32 %x, %y
  ret i32 %1
}

define i32 @remainder_of_words(i32 %x, i32 %y) nounwind {
  %1 = urem i32 %x, %y
  ret i32 %1
}

define i32 @shift_word(i32 %x) nounwind {
  %1 = lshr i32 %x, 3
  ret i32 %1
}

define i32 @shift_word_by(i32 %x, i32 %y) nounwind {
  %1 = ashr i32 %x, %y
  ret i32 %1
}

define i64 @with_number(i64 %x) nounwind {
  %1 = xor i64 %x, 5
  ret i64 %1
}

define i64 @add_twice(i64 %x) nounwind {
  %1 = add i64 %x, 3000
  ret i64 %1
}

define i64 @complement(i64 %x) nounwind {
  %1 = sub i64 -1, %x
  ret i64 %1
}

define i64 @arithmetic(i64 %x, i64 %y) nounwind {
  %1 = or i64 %x, %y
  ret i64 %1
}

define i64 @multiply_high(i64 %x, i64 %y) nounwind {
  %1 = zext i64 %x to i128
  %2 = zext i64 %y to i128
  %3 = mul i128 %1, %2
  %4 = lshr i128 %3, 64
  %5 = trunc i128 %4 to i64
  ret i64 %5
}

define i64 @divide(i64 %x, i64 %y) nounwind {
  %1 = udiv i64 %x, %y
  ret i64 %1
}

define i64 @remainder(i64 %x, i64 %y) nounwind {
  %1 = srem i64 %x, %y
  ret i64 %1
}

define i64 @shift(i64 %x) nounwind {
  %1 = ashr i64 %x, 3
  ret i64 %1
}

define i64 @shift_by(i64 %x, i64 %y) nounwind {
  %1 = shl i64 %x, %y
  ret i64 %1
}

define i64 @compare(i64 %x, i64 %y) nounwind {
  %1 = icmp slt i64 %x, %y
  %2 = zext i1 %1 to i64
  ret i64 %2
}

define i64 @select(i64 %x, i64 %y, i64 %z) nounwind {
  %1 = icmp eq i64 %x, %y
  %2 = select i1 %1, i64 %x, i64 %z
  ret i64 %2
}

define void @memory(ptr %m) nounwind {
  %1 = load i64, ptr %m
  %2 = add i64 %1, 1
  store i64 %2, ptr %m
  ret void
}

declare void @use(ptr, ptr)

define void @stack_addresses() nounwind {
  %room = alloca [16 x i8]
  %middle = getelementptr i8, ptr %room, i32 8
  call void @use(ptr %room, ptr %middle)
  ret void
}

define void @stack_maps(i64 %live) nounwind {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 4, i64 %live)
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 2, i32 8, ptr null, i32 0)
  ret void
}

define <4 x i32> @high_words(i128 %x) nounwind {
  %1 = bitcast i128 %x to <4 x i32>
  ret <4 x i32> %1
}

; ---- expected output ----
; # zero_extend_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a0, a0, 32
;     srli    a0, a0, 32
;     ret
;     .option    pop
;
; # extract
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a1, a0, 40
;     srli    a0, a1, 44
;     ret
;     .option    pop
;
; # mask_of_shift
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a1, a0, 44
;     srli    a0, a1, 40
;     ret
;     .option    pop
;
; # keep_low_bits
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a1, a0, 44
;     srli    a0, a1, 44
;     ret
;     .option    pop
;
; # keep_high_bits
;     .option    push
;     .option    norelax
;     .option    norvc
;     srli    a1, a0, 40
;     slli    a0, a1, 40
;     ret
;     .option    pop
;
; # scale_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a0, a0, 32
;     srli    a0, a0, 30
;     ret
;     .option    pop
;
; # shift_of_mask
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a1, a0, 44
;     srli    a0, a1, 42
;     ret
;     .option    pop
;
; # scale_high_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a0, a0, 40
;     ret
;     .option    pop
;
; # extend_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     sext.w    a0, a0
;     ret
;     .option    pop
;
; # extract_signed
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a1, a0, 52
;     srai    a0, a1, 56
;     ret
;     .option    pop
;
; # extend_field
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a1, a0, 48
;     srai    a0, a1, 48
;     ret
;     .option    pop
;
; # shift_signed_field
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a1, a0, 48
;     srai    a0, a1, 51
;     ret
;     .option    pop
;
; # add_to_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     addiw    a0, a0, 5
;     ret
;     .option    pop
;
; # sign_extend
;     .option    push
;     .option    norelax
;     .option    norvc
;     sext.w    a0, a0
;     ret
;     .option    pop
;
; # zero_extend
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a0, a0, 32
;     srli    a0, a0, 32
;     ret
;     .option    pop
;
; # high_half
;     .option    push
;     .option    norelax
;     .option    norvc
;     srli    a0, a0, 32
;     ret
;     .option    pop
;
; # add_number_to_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     addiw    a0, a0, 5
;     ret
;     .option    pop
;
; # multiply_words
;     .option    push
;     .option    norelax
;     .option    norvc
;     mul    a0, a0, a1
;     ret
;     .option    pop
;
; # divide_words
;     .option    push
;     .option    norelax
;     .option    norvc
;     divw    a0, a0, a1
;     ret
;     .option    pop
;
; # remainder_of_words
;     .option    push
;     .option    norelax
;     .option    norvc
;     remuw    a0, a0, a1
;     ret
;     .option    pop
;
; # shift_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     srliw    a0, a0, 3
;     ret
;     .option    pop
;
; # shift_word_by
;     .option    push
;     .option    norelax
;     .option    norvc
;     sraw    a0, a0, a1
;     ret
;     .option    pop
;
; # with_number
;     .option    push
;     .option    norelax
;     .option    norvc
;     xori    a0, a0, 5
;     ret
;     .option    pop
;
; # add_twice
;     .option    push
;     .option    norelax
;     .option    norvc
;     addi    a1, a0, 2047
;     addi    a0, a1, 953
;     ret
;     .option    pop
;
; # complement
;     .option    push
;     .option    norelax
;     .option    norvc
;     not    a0, a0
;     ret
;     .option    pop
;
; # arithmetic
;     .option    push
;     .option    norelax
;     .option    norvc
;     or    a0, a0, a1
;     ret
;     .option    pop
;
; # multiply_high
;     .option    push
;     .option    norelax
;     .option    norvc
;     mulhu    a0, a0, a1
;     ret
;     .option    pop
;
; # divide
;     .option    push
;     .option    norelax
;     .option    norvc
;     divu    a0, a0, a1
;     ret
;     .option    pop
;
; # remainder
;     .option    push
;     .option    norelax
;     .option    norvc
;     rem    a0, a0, a1
;     ret
;     .option    pop
;
; # shift
;     .option    push
;     .option    norelax
;     .option    norvc
;     srai    a0, a0, 3
;     ret
;     .option    pop
;
; # shift_by
;     .option    push
;     .option    norelax
;     .option    norvc
;     sll    a0, a0, a1
;     ret
;     .option    pop
;
; # compare
;     .option    push
;     .option    norelax
;     .option    norvc
;     slt    a0, a0, a1
;     ret
;     .option    pop
;
; # select
;     .option    push
;     .option    norelax
;     .option    norvc
;     bne    a0, a1, .LBB32_20
;     mv    a2, a0
; .LBB32_20:
;     mv    a0, a2
;     ret
;     .option    pop
;
; # memory
;     .option    push
;     .option    norelax
;     .option    norvc
;     ld    a1, 0(a0)
;     addi    a2, a1, 1
;     sd    a2, 0(a0)
;     ret
;     .option    pop
;
; # stack_addresses
;     .option    push
;     .option    norelax
;     .option    norvc
;     addi    sp, sp, -32
;     sd    ra, 24(sp)
;     addi    a1, sp, 8
;     mv    a0, sp
;     call    use
;     ld    ra, 24(sp)
;     addi    sp, sp, 32
;     ret
;     .option    pop
;
; # stack_maps
;     .option    push
;     .option    norelax
;     .option    norvc
;     addi    sp, sp, -16
;     sd    ra, 8(sp)
; .LBB36_3:
;     nop
; .LBB36_2:
;     nop
;     nop
;     ld    ra, 8(sp)
;     addi    sp, sp, 16
;     ret
;     .option    pop
;
; # high_words
;     .option    push
;     .option    norelax
;     .option    norvc
;     srai    a3, a1, 32
;     srai    a4, a2, 32
;     sw    a1, 0(a0)
;     sw    a3, 4(a0)
;     sw    a2, 8(a0)
;     sw    a4, 12(a0)
;     ret
;     .option    pop
