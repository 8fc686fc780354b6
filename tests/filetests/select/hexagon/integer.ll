; One operation on a word or a pair.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=emit

define i32 @zero_extend_byte(i32 %x) nounwind {
  %1 = and i32 %x, 255
  ret i32 %1
}

define i32 @zero_extend_halfword(i32 %x) nounwind {
  %1 = and i32 %x, 65535
  ret i32 %1
}

define i64 @zero_extend_word(i64 %x) nounwind {
  %1 = and i64 %x, 4294967295
  ret i64 %1
}

define i32 @keep_low_bits(i32 %x) nounwind {
  %1 = and i32 %x, 4095
  ret i32 %1
}

define i32 @add_number(i32 %x) nounwind {
  %1 = add i32 %x, 5
  ret i32 %1
}

define i32 @from_number(i32 %x) nounwind {
  %1 = sub i32 5, %x
  ret i32 %1
}

define i64 @negate_pair(i64 %x) nounwind {
  %1 = sub i64 0, %x
  ret i64 %1
}

define i32 @clear_bit(i32 %x) nounwind {
  %1 = and i32 %x, -65537
  ret i32 %1
}

define i32 @set_bit(i32 %x) nounwind {
  %1 = or i32 %x, 65536
  ret i32 %1
}

define i32 @toggle_bit(i32 %x) nounwind {
  %1 = xor i32 %x, 64
  ret i32 %1
}

define i32 @logic_number(i32 %x) nounwind {
  %1 = or i32 %x, 85
  ret i32 %1
}

define i32 @not(i32 %x) nounwind {
  %1 = xor i32 %x, -1
  ret i32 %1
}

define i64 @not_pair(i64 %x) nounwind {
  %1 = xor i64 %x, -1
  ret i64 %1
}

define i32 @subtract(i32 %x, i32 %y) nounwind {
  %1 = sub i32 %x, %y
  ret i32 %1
}

define i64 @subtract_pairs(i64 %x, i64 %y) nounwind {
  %1 = sub i64 %x, %y
  ret i64 %1
}

define i64 @subtract_carry(i128 %x, i128 %y) nounwind {
  %1 = sub i128 %x, %y
  %2 = lshr i128 %1, 64
  %3 = trunc i128 %2 to i64
  ret i64 %3
}

define i64 @add_carry(i128 %x, i128 %y) nounwind {
  %1 = add i128 %x, %y
  %2 = lshr i128 %1, 64
  %3 = trunc i128 %2 to i64
  ret i64 %3
}

define i32 @shift_halfword(i32 %x) nounwind {
  %1 = shl i32 %x, 16
  ret i32 %1
}

define i64 @shift_word_up(i64 %x) nounwind {
  %1 = shl i64 %x, 32
  ret i64 %1
}

define i64 @shift_word_down(i64 %x) nounwind {
  %1 = lshr i64 %x, 32
  ret i64 %1
}

define i32 @shift(i32 %x) nounwind {
  %1 = ashr i32 %x, 3
  ret i32 %1
}

define i64 @shift_pair(i64 %x) nounwind {
  %1 = lshr i64 %x, 3
  ret i64 %1
}

define i32 @shift_number(i32 %x) nounwind {
  %1 = shl i32 3, %x
  ret i32 %1
}

define i32 @shift_by(i32 %x, i32 %y) nounwind {
  %1 = lshr i32 %x, %y
  ret i32 %1
}

define i64 @shift_pair_by(i64 %x, i64 %y) nounwind {
  %1 = shl i64 %x, %y
  ret i64 %1
}

define i32 @rotate_left(i32 %x) nounwind {
  %1 = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 5)
  ret i32 %1
}

define i64 @rotate_right(i64 %x) nounwind {
  %1 = call i64 @llvm.fshr.i64(i64 %x, i64 %x, i64 5)
  ret i64 %1
}

define i32 @signed_least(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.smin.i32(i32 %x, i32 %y)
  ret i32 %1
}

define i64 @signed_greatest_pair(i64 %x, i64 %y) nounwind {
  %1 = call i64 @llvm.smax.i64(i64 %x, i64 %y)
  ret i64 %1
}

define i32 @unsigned_greatest(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.umax.i32(i32 %x, i32 %y)
  ret i32 %1
}

define i64 @unsigned_least_pair(i64 %x, i64 %y) nounwind {
  %1 = call i64 @llvm.umin.i64(i64 %x, i64 %y)
  ret i64 %1
}

define i32 @absolute(i32 %x) nounwind {
  %1 = call i32 @llvm.abs.i32(i32 %x, i1 false)
  ret i32 %1
}

define i32 @add_saturating(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.sadd.sat.i32(i32 %x, i32 %y)
  ret i32 %1
}

define i32 @subtract_saturating(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.ssub.sat.i32(i32 %x, i32 %y)
  ret i32 %1
}

define i32 @count_zeros(i32 %x) nounwind {
  %1 = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  ret i32 %1
}

define i32 @count_ones(i32 %x) nounwind {
  %1 = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %1
}

define i64 @count_in_pair(i64 %x) nounwind {
  %1 = call i64 @llvm.ctlz.i64(i64 %x, i1 false)
  ret i64 %1
}

define i32 @parity(i32 %x) nounwind {
  %1 = call i32 @llvm.ctpop.i32(i32 %x)
  %2 = and i32 %1, 1
  ret i32 %2
}

define i64 @parity_of_pair(i64 %x) nounwind {
  %1 = call i64 @llvm.ctpop.i64(i64 %x)
  %2 = and i64 %1, 1
  ret i64 %2
}

define i32 @swap_bytes(i32 %x) nounwind {
  %1 = call i32 @llvm.bswap.i32(i32 %x)
  ret i32 %1
}

define i64 @swap_pair_bytes(i64 %x) nounwind {
  %1 = call i64 @llvm.bswap.i64(i64 %x)
  ret i64 %1
}

define i32 @reverse_bits(i32 %x) nounwind {
  %1 = call i32 @llvm.bitreverse.i32(i32 %x)
  ret i32 %1
}

define i32 @equality_number(i32 %x) nounwind {
  %1 = icmp eq i32 %x, 5
  %2 = zext i1 %1 to i32
  ret i32 %2
}

define i32 @equality(i32 %x, i32 %y) nounwind {
  %1 = icmp ne i32 %x, %y
  %2 = zext i1 %1 to i32
  ret i32 %2
}

define i32 @flag(i32 %x, i32 %y) nounwind {
  %1 = icmp slt i32 %x, %y
  %2 = sext i1 %1 to i32
  ret i32 %2
}

define i64 @mask_in_pair(i32 %x, i32 %y) nounwind {
  %1 = icmp slt i32 %x, %y
  %2 = sext i1 %1 to i64
  ret i64 %2
}

define i64 @flag_in_pair(i32 %x, i32 %y) nounwind {
  %1 = icmp slt i32 %x, %y
  %2 = zext i1 %1 to i64
  ret i64 %2
}

define i64 @zero_extend(i32 %x) nounwind {
  %1 = zext i32 %x to i64
  ret i64 %1
}

define i64 @sign_extend(i32 %x) nounwind {
  %1 = sext i32 %x to i64
  ret i64 %1
}

define i64 @number_above(i32 %x) nounwind {
  %1 = insertelement <2 x i32> poison, i32 %x, i32 0
  %2 = insertelement <2 x i32> %1, i32 5, i32 1
  %3 = bitcast <2 x i32> %2 to i64
  ret i64 %3
}

define i64 @number_below(i32 %x) nounwind {
  %1 = insertelement <2 x i32> poison, i32 5, i32 0
  %2 = insertelement <2 x i32> %1, i32 %x, i32 1
  %3 = bitcast <2 x i32> %2 to i64
  ret i64 %3
}

define i32 @extend_byte(i32 %x) nounwind {
  %1 = trunc i32 %x to i8
  %2 = sext i8 %1 to i32
  ret i32 %2
}

define i32 @extend_halfword(i32 %x) nounwind {
  %1 = trunc i32 %x to i16
  %2 = sext i16 %1 to i32
  ret i32 %2
}

define i64 @extend_word(i64 %x) nounwind {
  %1 = trunc i64 %x to i32
  %2 = sext i32 %1 to i64
  ret i64 %2
}

define i32 @extend_field(i32 %x) nounwind {
  %1 = trunc i32 %x to i5
  %2 = sext i5 %1 to i32
  ret i32 %2
}

define i64 @pair_constant() nounwind {
  ret i64 4886718345
}

define i32 @predicate_constant(i1 %p, i1 %q, i32 %x, i32 %y, i32 %z) nounwind {
  %1 = select i1 %q, i32 %x, i32 %y
  %2 = select i1 %p, i32 %1, i32 %z
  ret i32 %2
}

; ---- expected output ----
; # zero_extend_byte
;     {
;         r0 = zxtb(r0)
;         jumpr r31
;     }
;
; # zero_extend_halfword
;     {
;         r0 = zxth(r0)
;         jumpr r31
;     }
;
; # zero_extend_word
;     {
;         r1:0 = combine(#0,r0)
;         jumpr r31
;     }
;
; # keep_low_bits
;     {
;         r0 = extractu(r0,#12,#0)
;         jumpr r31
;     }
;
; # add_number
;     {
;         r0 = add(r0,#5)
;         jumpr r31
;     }
;
; # from_number
;     {
;         r0 = sub(#5,r0)
;         jumpr r31
;     }
;
; # negate_pair
;     {
;         r1:0 = neg(r1:0)
;         jumpr r31
;     }
;
; # clear_bit
;     {
;         r0 = clrbit(r0,#16)
;         jumpr r31
;     }
;
; # set_bit
;     {
;         r0 = setbit(r0,#16)
;         jumpr r31
;     }
;
; # toggle_bit
;     {
;         r0 = togglebit(r0,#6)
;         jumpr r31
;     }
;
; # logic_number
;     {
;         r0 = or(r0,#85)
;         jumpr r31
;     }
;
; # not
;     {
;         r0 = sub(#-1,r0)
;         jumpr r31
;     }
;
; # not_pair
;     {
;         r1:0 = not(r1:0)
;         jumpr r31
;     }
;
; # subtract
;     {
;         r0 = sub(r0,r1)
;         jumpr r31
;     }
;
; # subtract_pairs
;     {
;         r1:0 = sub(r1:0,r3:2)
;         jumpr r31
;     }
;
; # subtract_carry
;     {
;         r8 = #-1
;         r7:6 = memd(r29+#0)
;     }
;     {
;         p0 = r8
;     }
;     {
;         r11:10 = sub(r1:0,r5:4,p0):carry
;     }
;     {
;         r1:0 = sub(r3:2,r7:6,p0):carry
;         jumpr r31
;     }
;
; # add_carry
;     {
;         r8 = #0
;         r7:6 = memd(r29+#0)
;     }
;     {
;         p0 = r8
;     }
;     {
;         r11:10 = add(r1:0,r5:4,p0):carry
;     }
;     {
;         r1:0 = add(r3:2,r7:6,p0):carry
;         jumpr r31
;     }
;
; # shift_halfword
;     {
;         r0 = aslh(r0)
;         jumpr r31
;     }
;
; # shift_word_up
;     {
;         r1:0 = combine(r0,#0)
;         jumpr r31
;     }
;
; # shift_word_down
;     {
;         r1:0 = combine(#0,r1)
;         jumpr r31
;     }
;
; # shift
;     {
;         r0 = asr(r0,#3)
;         jumpr r31
;     }
;
; # shift_pair
;     {
;         r1:0 = lsr(r1:0,#3)
;         jumpr r31
;     }
;
; # shift_number
;     {
;         r0 = lsl(#3,r0)
;         jumpr r31
;     }
;
; # shift_by
;     {
;         r0 = lsr(r0,r1)
;         jumpr r31
;     }
;
; # shift_pair_by
;     {
;         r1:0 = asl(r1:0,r2)
;         jumpr r31
;     }
;
; # rotate_left
;     {
;         r0 = rol(r0,#5)
;         jumpr r31
;     }
;
; # rotate_right
;     {
;         r1:0 = rol(r1:0,#59)
;         jumpr r31
;     }
;
; # signed_least
;     {
;         r0 = min(r0,r1)
;         jumpr r31
;     }
;
; # signed_greatest_pair
;     {
;         r1:0 = max(r1:0,r3:2)
;         jumpr r31
;     }
;
; # unsigned_greatest
;     {
;         r0 = maxu(r0,r1)
;         jumpr r31
;     }
;
; # unsigned_least_pair
;     {
;         r1:0 = minu(r1:0,r3:2)
;         jumpr r31
;     }
;
; # absolute
;     {
;         r0 = abs(r0)
;         jumpr r31
;     }
;
; # add_saturating
;     {
;         r0 = add(r0,r1):sat
;         jumpr r31
;     }
;
; # subtract_saturating
;     {
;         r0 = sub(r0,r1):sat
;         jumpr r31
;     }
;
; # count_zeros
;     {
;         r0 = ct0(r0)
;         jumpr r31
;     }
;
; # count_ones
;     {
;         r3:2 = combine(#0,r0)
;     }
;     {
;         r0 = popcount(r3:2)
;         jumpr r31
;     }
;
; # count_in_pair
;     {
;         r2 = cl0(r1:0)
;     }
;     {
;         r1:0 = combine(#0,r2)
;         jumpr r31
;     }
;
; # parity
;     {
;         r0 = parity(r0,r0)
;         jumpr r31
;     }
;
; # parity_of_pair
;     {
;         r2 = parity(r1:0,r1:0)
;     }
;     {
;         r1:0 = combine(#0,r2)
;         jumpr r31
;     }
;
; # swap_bytes
;     {
;         r0 = swiz(r0)
;         jumpr r31
;     }
;
; # swap_pair_bytes
;     {
;         r2 = swiz(r1)
;         r3 = swiz(r0)
;     }
;     {
;         r1:0 = combine(r3,r2)
;         jumpr r31
;     }
;
; # reverse_bits
;     {
;         r0 = brev(r0)
;         jumpr r31
;     }
;
; # equality_number
;     {
;         r0 = cmp.eq(r0,#5)
;         jumpr r31
;     }
;
; # equality
;     {
;         r0 = !cmp.eq(r0,r1)
;         jumpr r31
;     }
;
; # flag
;     {
;         p0 = cmp.gt(r1,r0)
;         if (p0.new) r0 = #-1
;         if (!p0.new) r0 = #0
;         jumpr r31
;     }
;
; # mask_in_pair
;     {
;         p0 = cmp.gt(r1,r0)
;     }
;     {
;         r1:0 = mask(p0)
;         jumpr r31
;     }
;
; # flag_in_pair
;     {
;         p0 = cmp.gt(r1,r0)
;         if (p0.new) r2 = #1
;         if (!p0.new) r2 = #0
;     }
;     {
;         r1:0 = combine(#0,r2)
;         jumpr r31
;     }
;
; # zero_extend
;     {
;         r1:0 = combine(#0,r0)
;         jumpr r31
;     }
;
; # sign_extend
;     {
;         r1:0 = sxtw(r0)
;         jumpr r31
;     }
;
; # number_above
;     {
;         r1 = #5
;         jumpr r31
;     }
;
; # number_below
;     {
;         r1:0 = combine(r0,#5)
;         jumpr r31
;     }
;
; # extend_byte
;     {
;         r0 = sxtb(r0)
;         jumpr r31
;     }
;
; # extend_halfword
;     {
;         r0 = sxth(r0)
;         jumpr r31
;     }
;
; # extend_word
;     {
;         r1:0 = sxtw(r0)
;         jumpr r31
;     }
;
; # extend_field
;     {
;         r0 = extract(r0,#5,#0)
;         jumpr r31
;     }
;
; # pair_constant
;     {
;         r1:0 = combine(#1,##591751049)
;         jumpr r31
;     }
;
; # predicate_constant
;     {
;         p0 = tstbit(r0,#0)
;         p1 = tstbit(r1,#0)
;         if (p1.new) r5 = r2
;         if (!p1.new) r5 = r3
;     }
;     {
;         r0 = mux(p0,r5,r4)
;         jumpr r31
;     }
