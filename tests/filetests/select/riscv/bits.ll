; Zbb, Zbs and Zbkb.
; flags: -mtriple=riscv64 -mattr=+zbb,+zbs,+zbkb -stop-after=emit

define i64 @set_bit(i64 %x, i64 %y) nounwind {
  %1 = and i64 %y, 63
  %2 = shl i64 1, %1
  %3 = or i64 %x, %2
  ret i64 %3
}

define i32 @invert_bit_of_word(i32 %x, i32 %y) nounwind {
  %1 = and i32 %y, 31
  %2 = shl i32 1, %1
  %3 = xor i32 %x, %2
  ret i32 %3
}

define i64 @clear_bit(i64 %x, i64 %y) nounwind {
  %1 = shl i64 1, %y
  %2 = xor i64 %1, -1
  %3 = and i64 %2, %x
  ret i64 %3
}

define i64 @one_bit(i64 %y) nounwind {
  %1 = shl i64 1, %y
  ret i64 %1
}

define i64 @all_but_one_bit(i64 %y) nounwind {
  %1 = shl i64 1, %y
  %2 = xor i64 %1, -1
  ret i64 %2
}

define i64 @extract_bit(i64 %x, i64 %y) nounwind {
  %1 = lshr i64 %x, %y
  %2 = and i64 %1, 1
  ret i64 %2
}

define i64 @extract_fixed_bit(i64 %x) nounwind {
  %1 = lshr i64 %x, 40
  %2 = and i64 %1, 1
  ret i64 %2
}

define i64 @set_fixed_bit(i64 %x) nounwind {
  %1 = or i64 %x, 2048
  ret i64 %1
}

define i32 @clear_sign(i32 %x) nounwind {
  %1 = and i32 %x, 2147483647
  ret i32 %1
}

define i64 @set_few_bits(i64 %x) nounwind {
  %1 = or i64 %x, 65541
  ret i64 %1
}

define i64 @clear_few_bits(i64 %x) nounwind {
  %1 = and i64 %x, -65542
  ret i64 %1
}

define i1 @is_fixed_bit_set(i64 %x) nounwind {
  %1 = and i64 %x, 16
  %2 = icmp ne i64 %1, 0
  ret i1 %2
}

define i1 @is_fixed_bit_clear(i64 %x) nounwind {
  %1 = and i64 %x, 65536
  %2 = icmp eq i64 %1, 0
  ret i1 %2
}

define i1 @is_bit_set(i64 %x, i64 %y) nounwind {
  %1 = shl i64 1, %y
  %2 = and i64 %1, %x
  %3 = icmp ne i64 %2, 0
  ret i1 %3
}

define void @branch_on_bit(i32 %x, i32 %y, ptr %p) nounwind {
  %mask = shl i32 1, %y
  %bit = and i32 %mask, %x
  %is_clear = icmp eq i32 %bit, 0
  br i1 %is_clear, label %done, label %set
set:
  store volatile i32 0, ptr %p
  br label %done
done:
  ret void
}

define i64 @and_not(i64 %x, i64 %y) nounwind {
  %1 = xor i64 %y, -1
  %2 = and i64 %1, %x
  ret i64 %2
}

define i64 @or_inverted_number(i64 %x) nounwind {
  %1 = or i64 %x, 1191935
  ret i64 %1
}

define i64 @not_xor(i64 %x, i64 %y) nounwind {
  %1 = xor i64 %x, %y
  %2 = xor i64 %1, -1
  ret i64 %2
}

define i64 @low_half(i64 %x) nounwind {
  %1 = and i64 %x, 65535
  ret i64 %1
}

define i64 @pack_bytes(i64 %x, i64 %y) nounwind {
  %1 = and i64 %x, 255
  %2 = shl i64 %y, 8
  %3 = and i64 %2, 65280
  %4 = or i64 %1, %3
  ret i64 %4
}

define i64 @pack_extended_bytes(i8 %x, i8 %y) nounwind {
  %1 = zext i8 %x to i64
  %2 = zext i8 %y to i64
  %3 = shl i64 %2, 8
  %4 = or i64 %1, %3
  ret i64 %4
}

define i32 @pack_halves(i32 %x, i32 %y) nounwind {
  %1 = and i32 %x, 65535
  %2 = shl i32 %y, 16
  %3 = or i32 %1, %2
  ret i32 %3
}

define i64 @pack_words(i64 %x, i64 %y) nounwind {
  %1 = and i64 %x, 4294967295
  %2 = shl i64 %y, 32
  %3 = or i64 %1, %2
  ret i64 %3
}

define i64 @pack_extended_word(i32 %x, i64 %y) nounwind {
  %1 = zext i32 %x to i64
  %2 = shl i64 %y, 32
  %3 = or i64 %1, %2
  ret i64 %3
}

define i32 @minimum(i32 %x, i32 signext %y) nounwind {
  %1 = call i32 @llvm.umin(i32 %x, i32 %y)
  ret i32 %1
}

define i64 @maximum(i64 %x, i64 %y) nounwind {
  %1 = call i64 @llvm.smax(i64 %x, i64 %y)
  ret i64 %1
}

define i32 @magnitude(i32 %x) nounwind {
  %1 = call i32 @llvm.abs(i32 %x, i1 false)
  ret i32 %1
}

define i32 @leading_zeros(i32 %x) nounwind {
  %1 = call i32 @llvm.ctlz(i32 %x, i1 false)
  ret i32 %1
}

define i64 @population(i64 %x) nounwind {
  %1 = call i64 @llvm.ctpop(i64 %x)
  ret i64 %1
}

define i64 @extend_byte(i8 %x) nounwind {
  %1 = sext i8 %x to i64
  ret i64 %1
}

define i64 @extend_half(i16 %x) nounwind {
  %1 = sext i16 %x to i64
  ret i64 %1
}

define i32 @rotate_left(i32 %x) nounwind {
  %1 = call i32 @llvm.fshl(i32 %x, i32 %x, i32 5)
  ret i32 %1
}

define i64 @rotate_right(i64 %x) nounwind {
  %1 = call i64 @llvm.fshr(i64 %x, i64 %x, i64 5)
  ret i64 %1
}

define i32 @rotate_word_by(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.fshl(i32 %x, i32 %x, i32 %y)
  ret i32 %1
}

define i64 @rotate_by(i64 %x, i64 %y) nounwind {
  %1 = call i64 @llvm.fshr(i64 %x, i64 %x, i64 %y)
  ret i64 %1
}

define i64 @funnel_of_two(i64 %x, i64 %y) nounwind {
  %1 = call i64 @llvm.fshr(i64 %x, i64 %y, i64 5)
  ret i64 %1
}

define i32 @swap_bytes(i32 %x) nounwind {
  %1 = call i32 @llvm.bswap(i32 %x)
  ret i32 %1
}

define i64 @reverse_bits(i64 %x) nounwind {
  %1 = call i64 @llvm.bitreverse(i64 %x)
  ret i64 %1
}

define i64 @number_by_bits(i64 %x) nounwind {
  %1 = add i64 %x, 1099511627781
  ret i64 %1
}

; ---- expected output ----
; # set_bit
;     .option    push
;     .option    norelax
;     .option    norvc
;     bset    a0, a0, a1
;     ret
;     .option    pop
;
; # invert_bit_of_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     andi    a2, a1, 31
;     binv    a0, a0, a2
;     ret
;     .option    pop
;
; # clear_bit
;     .option    push
;     .option    norelax
;     .option    norvc
;     bclr    a0, a0, a1
;     ret
;     .option    pop
;
; # one_bit
;     .option    push
;     .option    norelax
;     .option    norvc
;     bset    a0, zero, a0
;     ret
;     .option    pop
;
; # all_but_one_bit
;     .option    push
;     .option    norelax
;     .option    norvc
;     li    a1, -1
;     binv    a0, a1, a0
;     ret
;     .option    pop
;
; # extract_bit
;     .option    push
;     .option    norelax
;     .option    norvc
;     bext    a0, a0, a1
;     ret
;     .option    pop
;
; # extract_fixed_bit
;     .option    push
;     .option    norelax
;     .option    norvc
;     bexti    a0, a0, 40
;     ret
;     .option    pop
;
; # set_fixed_bit
;     .option    push
;     .option    norelax
;     .option    norvc
;     bseti    a0, a0, 11
;     ret
;     .option    pop
;
; # clear_sign
;     .option    push
;     .option    norelax
;     .option    norvc
;     bclri    a0, a0, 31
;     ret
;     .option    pop
;
; # set_few_bits
;     .option    push
;     .option    norelax
;     .option    norvc
;     ori    a1, a0, 5
;     bseti    a0, a1, 16
;     ret
;     .option    pop
;
; # clear_few_bits
;     .option    push
;     .option    norelax
;     .option    norvc
;     andi    a1, a0, -6
;     bclri    a0, a1, 16
;     ret
;     .option    pop
;
; # is_fixed_bit_set
;     .option    push
;     .option    norelax
;     .option    norvc
;     bexti    a0, a0, 4
;     ret
;     .option    pop
;
; # is_fixed_bit_clear
;     .option    push
;     .option    norelax
;     .option    norvc
;     bexti    a1, a0, 16
;     xori    a0, a1, 1
;     ret
;     .option    pop
;
; # is_bit_set
;     .option    push
;     .option    norelax
;     .option    norvc
;     bext    a0, a0, a1
;     ret
;     .option    pop
;
; # branch_on_bit
;     .option    push
;     .option    norelax
;     .option    norvc
;     bext    a3, a0, a1
;     beqz    a3, .LBB14_1
;     sw    zero, 0(a2)
; .LBB14_1:
;     ret
;     .option    pop
;
; # and_not
;     .option    push
;     .option    norelax
;     .option    norvc
;     andn    a0, a0, a1
;     ret
;     .option    pop
;
; # or_inverted_number
;     .option    push
;     .option    norelax
;     .option    norvc
;     lui    a1, 1048285
;     orn    a0, a0, a1
;     ret
;     .option    pop
;
; # not_xor
;     .option    push
;     .option    norelax
;     .option    norvc
;     xnor    a0, a0, a1
;     ret
;     .option    pop
;
; # low_half
;     .option    push
;     .option    norelax
;     .option    norvc
;     zext.h    a0, a0
;     ret
;     .option    pop
;
; # pack_bytes
;     .option    push
;     .option    norelax
;     .option    norvc
;     packh    a0, a0, a1
;     ret
;     .option    pop
;
; # pack_extended_bytes
;     .option    push
;     .option    norelax
;     .option    norvc
;     packh    a0, a0, a1
;     ret
;     .option    pop
;
; # pack_halves
;     .option    push
;     .option    norelax
;     .option    norvc
;     packw    a0, a0, a1
;     ret
;     .option    pop
;
; # pack_words
;     .option    push
;     .option    norelax
;     .option    norvc
;     pack    a0, a0, a1
;     ret
;     .option    pop
;
; # pack_extended_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     pack    a0, a0, a1
;     ret
;     .option    pop
;
; # minimum
;     .option    push
;     .option    norelax
;     .option    norvc
;     sext.w    a2, a0
;     minu    a0, a2, a1
;     ret
;     .option    pop
;
; # maximum
;     .option    push
;     .option    norelax
;     .option    norvc
;     max    a0, a0, a1
;     ret
;     .option    pop
;
; # magnitude
;     .option    push
;     .option    norelax
;     .option    norvc
;     sext.w    a1, a0
;     negw    a2, a0
;     max    a0, a1, a2
;     ret
;     .option    pop
;
; # leading_zeros
;     .option    push
;     .option    norelax
;     .option    norvc
;     clzw    a0, a0
;     ret
;     .option    pop
;
; # population
;     .option    push
;     .option    norelax
;     .option    norvc
;     cpop    a0, a0
;     ret
;     .option    pop
;
; # extend_byte
;     .option    push
;     .option    norelax
;     .option    norvc
;     sext.b    a0, a0
;     ret
;     .option    pop
;
; # extend_half
;     .option    push
;     .option    norelax
;     .option    norvc
;     sext.h    a0, a0
;     ret
;     .option    pop
;
; # rotate_left
;     .option    push
;     .option    norelax
;     .option    norvc
;     roriw    a0, a0, 27
;     ret
;     .option    pop
;
; # rotate_right
;     .option    push
;     .option    norelax
;     .option    norvc
;     rori    a0, a0, 5
;     ret
;     .option    pop
;
; # rotate_word_by
;     .option    push
;     .option    norelax
;     .option    norvc
;     rolw    a0, a0, a1
;     ret
;     .option    pop
;
; # rotate_by
;     .option    push
;     .option    norelax
;     .option    norvc
;     ror    a0, a0, a1
;     ret
;     .option    pop
;
; # funnel_of_two
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a2, a0, 59
;     srli    a3, a1, 5
;     or    a0, a2, a3
;     ret
;     .option    pop
;
; # swap_bytes
;     .option    push
;     .option    norelax
;     .option    norvc
;     rev8    a1, a0
;     srai    a0, a1, 32
;     ret
;     .option    pop
;
; # reverse_bits
;     .option    push
;     .option    norelax
;     .option    norvc
;     brev8    a1, a0
;     rev8    a0, a1
;     ret
;     .option    pop
;
; # number_by_bits
;     .option    push
;     .option    norelax
;     .option    norvc
;     li    a1, 5
;     bseti    a1, a1, 40
;     add    a0, a0, a1
;     ret
;     .option    pop
