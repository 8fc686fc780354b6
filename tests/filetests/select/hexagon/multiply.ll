; Products, alone and accumulated.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=emit

define i32 @halfwords_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = trunc i32 %x to i16
  %2 = sext i16 %1 to i32
  %3 = trunc i32 %y to i16
  %4 = sext i16 %3 to i32
  %5 = mul i32 %2, %4
  %6 = add i32 %a, %5
  ret i32 %6
}

define i32 @high_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = ashr i32 %x, 16
  %2 = ashr i32 %y, 20
  %3 = mul i32 %1, %2
  %4 = add i32 %a, %3
  ret i32 %4
}

define i32 @halfword_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = trunc i32 %x to i16
  %2 = sext i16 %1 to i32
  %3 = ashr i32 %y, 20
  %4 = mul i32 %2, %3
  %5 = add i32 %a, %4
  ret i32 %5
}

define i32 @scaled_plus_number(i32 %x) nounwind {
  %1 = mul i32 %x, 11
  %2 = add i32 %1, 5
  ret i32 %2
}

define i32 @product_plus_number(i32 %x, i32 %y) nounwind {
  %1 = mul i32 %x, %y
  %2 = add i32 %1, 5
  ret i32 %2
}

define i32 @scaled_added(i32 %a, i32 %x) nounwind {
  %1 = mul i32 %x, 11
  %2 = add i32 %a, %1
  ret i32 %2
}

define i32 @scaled_into(i32 %a, i32 %x) nounwind {
  %1 = mul i32 %x, 100
  %2 = add i32 %a, %1
  ret i32 %2
}

define i32 @scaled_from(i32 %a, i32 %x) nounwind {
  %1 = mul i32 %x, -11
  %2 = add i32 %a, %1
  ret i32 %2
}

define i32 @product_into(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = mul i32 %x, %y
  %2 = add i32 %a, %1
  ret i32 %2
}

define i32 @product_from(i32 %a, i32 %x, i32 %y) nounwind {
  %1 = mul i32 %x, %y
  %2 = sub i32 %a, %1
  ret i32 %2
}

define i64 @signed_into(i64 %a, i32 %x, i32 %y) nounwind {
  %1 = sext i32 %x to i64
  %2 = sext i32 %y to i64
  %3 = mul i64 %1, %2
  %4 = add i64 %a, %3
  ret i64 %4
}

define i64 @unsigned_into(i64 %a, i32 %x, i32 %y) nounwind {
  %1 = zext i32 %x to i64
  %2 = zext i32 %y to i64
  %3 = mul i64 %1, %2
  %4 = sub i64 %a, %3
  ret i64 %4
}

define i32 @halfwords(i32 %x, i32 %y) nounwind {
  %1 = trunc i32 %x to i16
  %2 = sext i16 %1 to i32
  %3 = trunc i32 %y to i16
  %4 = sext i16 %3 to i32
  %5 = mul i32 %2, %4
  ret i32 %5
}

define i32 @high_by_high(i32 %x, i32 %y) nounwind {
  %1 = ashr i32 %x, 16
  %2 = ashr i32 %y, 16
  %3 = mul i32 %1, %2
  ret i32 %3
}

define i32 @unsigned_halfwords(i32 %x, i32 %y) nounwind {
  %1 = and i32 %x, 65535
  %2 = and i32 %y, 65535
  %3 = mul i32 %1, %2
  ret i32 %3
}

define i32 @high_by_low(i32 %x, i32 %y) nounwind {
  %1 = ashr i32 %x, 16
  %2 = trunc i32 %y to i16
  %3 = sext i16 %2 to i32
  %4 = mul i32 %1, %3
  ret i32 %4
}

define i32 @high_by_halfword(i32 %x, i32 %y) nounwind {
  %1 = ashr i32 %x, 16
  %2 = ashr i32 %y, 20
  %3 = mul i32 %1, %2
  ret i32 %3
}

define i32 @low_by_halfword(i32 %x, i32 %y) nounwind {
  %1 = trunc i32 %x to i16
  %2 = sext i16 %1 to i32
  %3 = ashr i32 %y, 20
  %4 = mul i32 %2, %3
  ret i32 %4
}

define i32 @scale_negatively(i32 %x) nounwind {
  %1 = mul i32 %x, -11
  ret i32 %1
}

define i32 @scale(i32 %x) nounwind {
  %1 = mul i32 %x, 11
  ret i32 %1
}

define i32 @multiply(i32 %x, i32 %y) nounwind {
  %1 = mul i32 %x, %y
  ret i32 %1
}

define i64 @signed_words(i32 %x, i32 %y) nounwind {
  %1 = sext i32 %x to i64
  %2 = sext i32 %y to i64
  %3 = mul i64 %1, %2
  ret i64 %3
}

define i64 @unsigned_words(i32 %x, i32 %y) nounwind {
  %1 = zext i32 %x to i64
  %2 = zext i32 %y to i64
  %3 = mul i64 %1, %2
  ret i64 %3
}

define i64 @multiply_pairs(i64 %x, i64 %y) nounwind {
  %1 = mul i64 %x, %y
  ret i64 %1
}

define i32 @multiply_high(i32 %x) nounwind {
  %1 = udiv i32 %x, 10
  ret i32 %1
}

; ---- expected output ----
; # halfwords_into
;     {
;         r0 += mpy(r1.l,r2.l)
;         jumpr r31
;     }
;
; # high_into
;     {
;         r3 = asr(r2,#20)
;     }
;     {
;         r0 += mpy(r1.h,r3.l)
;         jumpr r31
;     }
;
; # halfword_into
;     {
;         r3 = asr(r2,#20)
;     }
;     {
;         r0 += mpy(r1.l,r3.l)
;         jumpr r31
;     }
;
; # scaled_plus_number
;     {
;         r0 = add(#5,mpyi(r0,#11))
;         jumpr r31
;     }
;
; # product_plus_number
;     {
;         r0 = add(#5,mpyi(r0,r1))
;         jumpr r31
;     }
;
; # scaled_added
;     {
;         r0 = add(r0,mpyi(r1,#11))
;         jumpr r31
;     }
;
; # scaled_into
;     {
;         r0 += mpyi(r1,#100)
;         jumpr r31
;     }
;
; # scaled_from
;     {
;         r0 -= mpyi(r1,#11)
;         jumpr r31
;     }
;
; # product_into
;     {
;         r0 += mpyi(r1,r2)
;         jumpr r31
;     }
;
; # product_from
;     {
;         r0 -= mpyi(r1,r2)
;         jumpr r31
;     }
;
; # signed_into
;     {
;         r1:0 += mpy(r2,r3)
;         jumpr r31
;     }
;
; # unsigned_into
;     {
;         r1:0 -= mpyu(r2,r3)
;         jumpr r31
;     }
;
; # halfwords
;     {
;         r0 = mpy(r0.l,r1.l)
;         jumpr r31
;     }
;
; # high_by_high
;     {
;         r0 = mpy(r0.h,r1.h)
;         jumpr r31
;     }
;
; # unsigned_halfwords
;     {
;         r0 = mpyu(r0.l,r1.l)
;         jumpr r31
;     }
;
; # high_by_low
;     {
;         r0 = mpy(r0.h,r1.l)
;         jumpr r31
;     }
;
; # high_by_halfword
;     {
;         r2 = asr(r1,#20)
;     }
;     {
;         r0 = mpy(r0.h,r2.l)
;         jumpr r31
;     }
;
; # low_by_halfword
;     {
;         r2 = asr(r1,#20)
;     }
;     {
;         r0 = mpy(r0.l,r2.l)
;         jumpr r31
;     }
;
; # scale_negatively
;     {
;         r0 = -mpyi(r0,#11)
;         jumpr r31
;     }
;
; # scale
;     {
;         r0 = +mpyi(r0,#11)
;         jumpr r31
;     }
;
; # multiply
;     {
;         r0 = mpyi(r0,r1)
;         jumpr r31
;     }
;
; # signed_words
;     {
;         r1:0 = mpy(r0,r1)
;         jumpr r31
;     }
;
; # unsigned_words
;     {
;         r1:0 = mpyu(r0,r1)
;         jumpr r31
;     }
;
; # multiply_pairs
;     {
;         r5:4 = mpyu(r0,r2)
;     }
;     {
;         r5 += mpyi(r1,r2)
;     }
;     {
;         r5 += mpyi(r3,r0)
;     }
;     {
;         r1:0 = combine(r5,r4)
;         jumpr r31
;     }
;
; # multiply_high
;     {
;         r1 = ##-858993459
;     }
;     {
;         r2 = mpyu(r0,r1)
;     }
;     {
;         r0 = lsr(r2,#3)
;         jumpr r31
;     }
