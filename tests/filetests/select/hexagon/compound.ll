; Two operations in one instruction.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=emit

define i32 @shift_plus_number(i32 %x) nounwind {
  %1 = shl i32 %x, 3
  %2 = add i32 %1, 5
  ret i32 %2
}

define i32 @shift_from_number(i32 %x) nounwind {
  %1 = lshr i32 %x, 3
  %2 = sub i32 100, %1
  ret i32 %2
}

define i32 @shift_with_number(i32 %x) nounwind {
  %1 = lshr i32 %x, 3
  %2 = or i32 %1, 5
  ret i32 %2
}

define i32 @join_low_low(i32 %x, i32 %y) nounwind {
  %1 = shl i32 %x, 16
  %2 = and i32 %y, 65535
  %3 = or i32 %1, %2
  ret i32 %3
}

define i32 @join_low_high(i32 %x, i32 %y) nounwind {
  %1 = shl i32 %x, 16
  %2 = lshr i32 %y, 16
  %3 = or i32 %1, %2
  ret i32 %3
}

define i32 @join_high_low(i32 %x, i32 %y) nounwind {
  %1 = and i32 %x, -65536
  %2 = and i32 %y, 65535
  %3 = or i32 %1, %2
  ret i32 %3
}

define i32 @join_high_high(i32 %x, i32 %y) nounwind {
  %1 = and i32 %x, -65536
  %2 = lshr i32 %y, 16
  %3 = or i32 %1, %2
  ret i32 %3
}

define i32 @insert_in_the_middle(i32 %a, i32 %x) nounwind {
  %1 = and i32 %a, -241
  %2 = shl i32 %x, 4
  %3 = and i32 %2, 240
  %4 = or i32 %1, %3
  ret i32 %4
}

define i32 @insert_at_the_bottom(i32 %a, i32 %x) nounwind {
  %1 = and i32 %a, -16
  %2 = and i32 %x, 15
  %3 = or i32 %1, %2
  ret i32 %3
}

define i32 @insert_at_the_top(i32 %a, i32 %x) nounwind {
  %1 = and i32 %a, 4095
  %2 = shl i32 %x, 12
  %3 = or i32 %1, %2
  ret i32 %3
}

define i32 @shift_rounding(i32 %x) nounwind {
  %1 = ashr i32 %x, 3
  %2 = add i32 %1, 1
  %3 = ashr i32 %2, 1
  ret i32 %3
}

define i64 @add_word(i64 %a, i32 %x) nounwind {
  %1 = sext i32 %x to i64
  %2 = add i64 %a, %1
  ret i64 %2
}

define i32 @add_halfwords(i32 %x, i32 %y) nounwind {
  %1 = add i32 %x, %y
  %2 = trunc i32 %1 to i16
  %3 = sext i16 %2 to i32
  ret i32 %3
}

define i32 @count_set_bits(i32 %x) nounwind {
  %1 = xor i32 %x, -1
  %2 = call i32 @llvm.ctlz.i32(i32 %1, i1 false)
  ret i32 %2
}

define i32 @add_scaled(i32 %a, i32 %x) nounwind {
  %1 = shl i32 %x, 2
  %2 = add i32 %a, %1
  ret i32 %2
}

define i32 @left_shift_into(i32 %a, i32 %x) nounwind {
  %1 = shl i32 %x, 9
  %2 = xor i32 %a, %1
  ret i32 %2
}

define i32 @right_shift_into(i32 %a, i32 %x) nounwind {
  %1 = lshr i32 %x, 9
  %2 = add i32 %a, %1
  ret i32 %2
}

define i32 @signed_shift_into(i32 %a, i32 %x) nounwind {
  %1 = ashr i32 %x, 9
  %2 = sub i32 %a, %1
  ret i32 %2
}

define i64 @left_shift_into_pair(i64 %a, i64 %x) nounwind {
  %1 = shl i64 %x, 9
  %2 = add i64 %a, %1
  ret i64 %2
}

define i64 @right_shift_into_pair(i64 %a, i64 %x) nounwind {
  %1 = lshr i64 %x, 9
  %2 = or i64 %a, %1
  ret i64 %2
}

define i64 @signed_shift_into_pair(i64 %a, i64 %x) nounwind {
  %1 = ashr i64 %x, 9
  %2 = and i64 %a, %1
  ret i64 %2
}

define i32 @left_shift_by_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = shl i32 %x, %y
  %2 = add i32 %a, %1
  ret i32 %2
}

define i32 @right_shift_by_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = lshr i32 %x, %y
  %2 = or i32 %a, %1
  ret i32 %2
}

define i32 @signed_shift_by_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = ashr i32 %x, %y
  %2 = sub i32 %a, %1
  ret i32 %2
}

define i32 @rotate_into(i32 %a, i32 %x) nounwind {
  %1 = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 7)
  %2 = xor i32 %a, %1
  ret i32 %2
}

define i32 @sum_plus_number(i32 %x, i32 %y) nounwind {
  %1 = add i32 %x, %y
  %2 = add i32 %1, 5
  ret i32 %2
}

define i32 @number_within_sum(i32 %x, i32 %y) nounwind {
  %1 = add i32 %y, 5
  %2 = add i32 %x, %1
  ret i32 %2
}

define i32 @difference_plus_number(i32 %x, i32 %y) nounwind {
  %1 = sub i32 %x, %y
  %2 = add i32 %1, 5
  ret i32 %2
}

define i32 @sum_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = add i32 %x, %y
  %2 = sub i32 %a, %1
  ret i32 %2
}

define i32 @difference_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = sub i32 %x, %y
  %2 = add i32 %a, %1
  ret i32 %2
}

define i32 @extract(i32 %x) nounwind {
  %1 = lshr i32 %x, 4
  %2 = and i32 %1, 63
  ret i32 %2
}

define i32 @extract_signed(i32 %x) nounwind {
  %1 = lshr i32 %x, 4
  %2 = trunc i32 %1 to i8
  %3 = sext i8 %2 to i32
  ret i32 %3
}

define i32 @extract_by_shifts(i32 %x) nounwind {
  %1 = shl i32 %x, 3
  %2 = ashr i32 %1, 10
  ret i32 %2
}

define i32 @change_bit(i32 %n, i32 %x) nounwind {
  %1 = shl i32 1, %n
  %2 = xor i32 %x, %1
  ret i32 %2
}

define i32 @clear_bit(i32 %n, i32 %x) nounwind {
  %1 = shl i32 1, %n
  %2 = xor i32 %1, -1
  %3 = and i32 %x, %2
  ret i32 %3
}

define i32 @logic_of_not(i32 %x, i32 %y) nounwind {
  %1 = xor i32 %y, -1
  %2 = and i32 %x, %1
  ret i32 %2
}

define i64 @logic_of_not_in_pair(i64 %x, i64 %y) nounwind {
  %1 = xor i64 %y, -1
  %2 = or i64 %x, %1
  ret i64 %2
}

define i32 @masked_into(i32 %a, i32 %x) nounwind {
  %1 = and i32 %x, 85
  %2 = or i32 %a, %1
  ret i32 %2
}

define i32 @and_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = and i32 %x, %y
  %2 = xor i32 %a, %1
  ret i32 %2
}

define i32 @or_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = or i32 %x, %y
  %2 = and i32 %a, %1
  ret i32 %2
}

define i32 @xor_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = xor i32 %x, %y
  %2 = or i32 %a, %1
  ret i32 %2
}

define i64 @xor_into_pair(i64 %a, i64 %x, i64 %y) nounwind {
  %1 = xor i64 %x, %y
  %2 = xor i64 %a, %1
  ret i64 %2
}

define i32 @saturate_halfword(i32 %x) nounwind {
  %1 = call i32 @llvm.smin.i32(i32 %x, i32 32767)
  %2 = call i32 @llvm.smax.i32(i32 %1, i32 -32768)
  ret i32 %2
}

define i32 @saturate_halfword_from_below(i32 %x) nounwind {
  %1 = call i32 @llvm.smax.i32(i32 %x, i32 -32768)
  %2 = call i32 @llvm.smin.i32(i32 %1, i32 32767)
  ret i32 %2
}

define i32 @saturate_byte(i32 %x) nounwind {
  %1 = call i32 @llvm.smin.i32(i32 %x, i32 127)
  %2 = call i32 @llvm.smax.i32(i32 %1, i32 -128)
  ret i32 %2
}

define i32 @saturate_byte_from_below(i32 %x) nounwind {
  %1 = call i32 @llvm.smax.i32(i32 %x, i32 -128)
  %2 = call i32 @llvm.smin.i32(i32 %1, i32 127)
  ret i32 %2
}

define i32 @saturate_unsigned_byte(i32 %x) nounwind {
  %1 = call i32 @llvm.smin.i32(i32 %x, i32 255)
  %2 = call i32 @llvm.smax.i32(i32 %1, i32 0)
  ret i32 %2
}

define i32 @saturate_unsigned_byte_from_below(i32 %x) nounwind {
  %1 = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %2 = call i32 @llvm.smin.i32(i32 %1, i32 255)
  ret i32 %2
}

define i32 @saturate_unsigned_halfword(i32 %x) nounwind {
  %1 = call i32 @llvm.smin.i32(i32 %x, i32 65535)
  %2 = call i32 @llvm.smax.i32(i32 %1, i32 0)
  ret i32 %2
}

define i32 @saturate_unsigned_halfword_from_below(i32 %x) nounwind {
  %1 = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %2 = call i32 @llvm.smin.i32(i32 %1, i32 65535)
  ret i32 %2
}

; ---- expected output ----
; # shift_plus_number
;     {
;         r0 = add(#5,asl(r0,#3))
;         jumpr r31
;     }
;
; # shift_from_number
;     {
;         r0 = sub(#100,lsr(r0,#3))
;         jumpr r31
;     }
;
; # shift_with_number
;     {
;         r0 = or(#5,lsr(r0,#3))
;         jumpr r31
;     }
;
; # join_low_low
;     {
;         r0 = combine(r0.l,r1.l)
;         jumpr r31
;     }
;
; # join_low_high
;     {
;         r0 = combine(r0.l,r1.h)
;         jumpr r31
;     }
;
; # join_high_low
;     {
;         r0 = combine(r0.h,r1.l)
;         jumpr r31
;     }
;
; # join_high_high
;     {
;         r0 = combine(r0.h,r1.h)
;         jumpr r31
;     }
;
; # insert_in_the_middle
;     {
;         r0 = insert(r1,#4,#4)
;         jumpr r31
;     }
;
; # insert_at_the_bottom
;     {
;         r0 = insert(r1,#4,#0)
;         jumpr r31
;     }
;
; # insert_at_the_top
;     {
;         r0 = insert(r1,#20,#12)
;         jumpr r31
;     }
;
; # shift_rounding
;     {
;         r0 = asr(r0,#3):rnd
;         jumpr r31
;     }
;
; # add_word
;     {
;         r1:0 = add(r2,r1:0)
;         jumpr r31
;     }
;
; # add_halfwords
;     {
;         r0 = add(r0.l,r1.l)
;         jumpr r31
;     }
;
; # count_set_bits
;     {
;         r0 = cl1(r0)
;         jumpr r31
;     }
;
; # add_scaled
;     {
;         r0 = addasl(r0,r1,#2)
;         jumpr r31
;     }
;
; # left_shift_into
;     {
;         r0 ^= asl(r1,#9)
;         jumpr r31
;     }
;
; # right_shift_into
;     {
;         r0 += lsr(r1,#9)
;         jumpr r31
;     }
;
; # signed_shift_into
;     {
;         r0 -= asr(r1,#9)
;         jumpr r31
;     }
;
; # left_shift_into_pair
;     {
;         r1:0 += asl(r3:2,#9)
;         jumpr r31
;     }
;
; # right_shift_into_pair
;     {
;         r1:0 |= lsr(r3:2,#9)
;         jumpr r31
;     }
;
; # signed_shift_into_pair
;     {
;         r1:0 &= asr(r3:2,#9)
;         jumpr r31
;     }
;
; # left_shift_by_into
;     {
;         r0 += asl(r1,r2)
;         jumpr r31
;     }
;
; # right_shift_by_into
;     {
;         r0 |= lsr(r1,r2)
;         jumpr r31
;     }
;
; # signed_shift_by_into
;     {
;         r0 -= asr(r1,r2)
;         jumpr r31
;     }
;
; # rotate_into
;     {
;         r0 ^= rol(r1,#7)
;         jumpr r31
;     }
;
; # sum_plus_number
;     {
;         r0 = add(r0,add(r1,#5))
;         jumpr r31
;     }
;
; # number_within_sum
;     {
;         r0 = add(r0,add(r1,#5))
;         jumpr r31
;     }
;
; # difference_plus_number
;     {
;         r0 = add(r0,sub(#5,r1))
;         jumpr r31
;     }
;
; # sum_into
;     {
;         r0 -= add(r1,r2)
;         jumpr r31
;     }
;
; # difference_into
;     {
;         r0 += sub(r1,r2)
;         jumpr r31
;     }
;
; # extract
;     {
;         r0 = extractu(r0,#6,#4)
;         jumpr r31
;     }
;
; # extract_signed
;     {
;         r0 = extract(r0,#8,#4)
;         jumpr r31
;     }
;
; # extract_by_shifts
;     {
;         r0 = extract(r0,#22,#7)
;         jumpr r31
;     }
;
; # change_bit
;     {
;         r0 = togglebit(r1,r0)
;         jumpr r31
;     }
;
; # clear_bit
;     {
;         r0 = clrbit(r1,r0)
;         jumpr r31
;     }
;
; # logic_of_not
;     {
;         r0 = and(r0,~r1)
;         jumpr r31
;     }
;
; # logic_of_not_in_pair
;     {
;         r1:0 = or(r1:0,~r3:2)
;         jumpr r31
;     }
;
; # masked_into
;     {
;         r0 |= and(r1,#85)
;         jumpr r31
;     }
;
; # and_into
;     {
;         r0 ^= and(r1,r2)
;         jumpr r31
;     }
;
; # or_into
;     {
;         r0 &= or(r1,r2)
;         jumpr r31
;     }
;
; # xor_into
;     {
;         r0 |= xor(r1,r2)
;         jumpr r31
;     }
;
; # xor_into_pair
;     {
;         r1:0 ^= xor(r3:2,r5:4)
;         jumpr r31
;     }
;
; # saturate_halfword
;     {
;         r0 = sath(r0)
;         jumpr r31
;     }
;
; # saturate_halfword_from_below
;     {
;         r0 = sath(r0)
;         jumpr r31
;     }
;
; # saturate_byte
;     {
;         r0 = satb(r0)
;         jumpr r31
;     }
;
; # saturate_byte_from_below
;     {
;         r0 = satb(r0)
;         jumpr r31
;     }
;
; # saturate_unsigned_byte
;     {
;         r0 = satub(r0)
;         jumpr r31
;     }
;
; # saturate_unsigned_byte_from_below
;     {
;         r0 = satub(r0)
;         jumpr r31
;     }
;
; # saturate_unsigned_halfword
;     {
;         r0 = satuh(r0)
;         jumpr r31
;     }
;
; # saturate_unsigned_halfword_from_below
;     {
;         r0 = satuh(r0)
;         jumpr r31
;     }
