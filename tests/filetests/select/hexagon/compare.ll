; Compares, selects and predicates.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=emit

define i32 @bit_of_shifted_word(i32 %n, i32 %x, i32 %y, i32 %z) nounwind {
  %1 = lshr i32 %x, %n
  %2 = and i32 %1, 1
  %3 = icmp eq i32 %2, 0
  %4 = select i1 %3, i32 %y, i32 %z
  ret i32 %4
}

define i32 @bit_of_shifted_one(i32 %n, i32 %x, i32 %y, i32 %z) nounwind {
  %1 = shl i32 1, %n
  %2 = and i32 %x, %1
  %3 = icmp eq i32 %2, 0
  %4 = select i1 %3, i32 %y, i32 %z
  ret i32 %4
}

define i32 @bit(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = and i32 %x, 256
  %2 = icmp eq i32 %1, 0
  %3 = select i1 %2, i32 %y, i32 %z
  ret i32 %3
}

define i32 @low_bits_clear(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = and i32 %x, 7
  %2 = icmp eq i32 %1, 0
  %3 = select i1 %2, i32 %y, i32 %z
  ret i32 %3
}

define i32 @equal_byte(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = and i32 %x, 255
  %2 = icmp eq i32 %1, 200
  %3 = select i1 %2, i32 %y, i32 %z
  ret i32 %3
}

define i32 @equal_halfword(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = and i32 %x, 65535
  %2 = icmp eq i32 %1, 100
  %3 = select i1 %2, i32 %y, i32 %z
  ret i32 %3
}

define i32 @bits_clear(i32 %n, i32 %x, i32 %y, i32 %z) nounwind {
  %1 = and i32 %x, %n
  %2 = icmp eq i32 %1, 0
  %3 = select i1 %2, i32 %y, i32 %z
  ret i32 %3
}

define i32 @greater_byte(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = and i32 %x, 255
  %2 = icmp ugt i32 %1, 100
  %3 = select i1 %2, i32 %y, i32 %z
  ret i32 %3
}

define i32 @less_byte(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = and i32 %x, 255
  %2 = icmp ult i32 %1, 100
  %3 = select i1 %2, i32 %y, i32 %z
  ret i32 %3
}

define i32 @equal_number(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = icmp eq i32 %x, 5
  %2 = select i1 %1, i32 %y, i32 %z
  ret i32 %2
}

define i32 @greater_number(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = icmp sgt i32 %x, 5
  %2 = select i1 %1, i32 %y, i32 %z
  ret i32 %2
}

define i32 @less_number(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = icmp slt i32 %x, 5
  %2 = select i1 %1, i32 %y, i32 %z
  ret i32 %2
}

define i64 @negative_pair(i64 %x, i64 %y, i64 %z) nounwind {
  %1 = icmp slt i64 %x, 0
  %2 = select i1 %1, i64 %y, i64 %z
  ret i64 %2
}

define i64 @natural_pair(i64 %x, i64 %y, i64 %z) nounwind {
  %1 = icmp sgt i64 %x, -1
  %2 = select i1 %1, i64 %y, i64 %z
  ret i64 %2
}

define i32 @equal(i32 %n, i32 %x, i32 %y, i32 %z) nounwind {
  %1 = icmp eq i32 %x, %n
  %2 = select i1 %1, i32 %y, i32 %z
  ret i32 %2
}

define i32 @ordered(i32 %n, i32 %x, i32 %y, i32 %z) nounwind {
  %1 = icmp ult i32 %x, %n
  %2 = select i1 %1, i32 %y, i32 %z
  ret i32 %2
}

define i64 @ordered_pairs(i64 %x, i64 %y, i64 %z) nounwind {
  %1 = icmp sle i64 %x, %y
  %2 = select i1 %1, i64 %y, i64 %z
  ret i64 %2
}

define i1 @logic_of_and(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = icmp sgt i32 %x, 1
  %2 = icmp sgt i32 %y, 2
  %3 = icmp sgt i32 %z, 3
  %4 = and i1 %2, %3
  %5 = or i1 %1, %4
  ret i1 %5
}

define i1 @logic_of_or(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = icmp sgt i32 %x, 1
  %2 = icmp sgt i32 %y, 2
  %3 = icmp sgt i32 %z, 3
  %4 = or i1 %2, %3
  %5 = and i1 %1, %4
  ret i1 %5
}

define i1 @logic_of_not(i1 %p, i32 %x) nounwind {
  %1 = icmp sgt i32 %x, 1
  %2 = xor i1 %p, true
  %3 = and i1 %1, %2
  ret i1 %3
}

define i1 @not(i1 %p) nounwind {
  %1 = xor i1 %p, true
  ret i1 %1
}

define i1 @logic(i32 %x, i32 %y) nounwind {
  %1 = icmp sgt i32 %x, 1
  %2 = icmp sgt i32 %y, 2
  %3 = xor i1 %1, %2
  ret i1 %3
}

define i32 @chosen_bit(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = lshr i32 %x, 5
  %2 = trunc i32 %1 to i1
  %3 = select i1 %2, i32 %y, i32 %z
  ret i32 %3
}

define i64 @low_bit_of_pair(i64 %x, i64 %y, i64 %z) nounwind {
  %1 = trunc i64 %x to i1
  %2 = select i1 %1, i64 %y, i64 %z
  ret i64 %2
}

; ---- expected output ----
; # bit_of_shifted_word
;     {
;         p0 = tstbit(r1,r0)
;         jumpr r31
;         if (p0.new) r0 = r3
;         if (!p0.new) r0 = r2
;     }
;
; # bit_of_shifted_one
;     {
;         p0 = tstbit(r1,r0)
;         jumpr r31
;         if (p0.new) r0 = r3
;         if (!p0.new) r0 = r2
;     }
;
; # bit
;     {
;         p0 = tstbit(r0,#8)
;         jumpr r31
;         if (p0.new) r0 = r2
;         if (!p0.new) r0 = r1
;     }
;
; # low_bits_clear
;     {
;         p0 = bitsclr(r0,#7)
;         jumpr r31
;         if (p0.new) r0 = r1
;         if (!p0.new) r0 = r2
;     }
;
; # equal_byte
;     {
;         p0 = cmpb.eq(r0,#200)
;         jumpr r31
;         if (p0.new) r0 = r1
;         if (!p0.new) r0 = r2
;     }
;
; # equal_halfword
;     {
;         p0 = cmph.eq(r0,#100)
;         jumpr r31
;         if (p0.new) r0 = r1
;         if (!p0.new) r0 = r2
;     }
;
; # bits_clear
;     {
;         p0 = bitsclr(r1,r0)
;         jumpr r31
;         if (p0.new) r0 = r2
;         if (!p0.new) r0 = r3
;     }
;
; # greater_byte
;     {
;         p0 = cmpb.gtu(r0,#100)
;         jumpr r31
;         if (p0.new) r0 = r1
;         if (!p0.new) r0 = r2
;     }
;
; # less_byte
;     {
;         p0 = cmpb.gtu(r0,#99)
;         jumpr r31
;         if (p0.new) r0 = r2
;         if (!p0.new) r0 = r1
;     }
;
; # equal_number
;     {
;         p0 = cmp.eq(r0,#5)
;         jumpr r31
;         if (p0.new) r0 = r1
;         if (!p0.new) r0 = r2
;     }
;
; # greater_number
;     {
;         p0 = cmp.gt(r0,#5)
;         jumpr r31
;         if (p0.new) r0 = r1
;         if (!p0.new) r0 = r2
;     }
;
; # less_number
;     {
;         p0 = cmp.gt(r0,#4)
;         jumpr r31
;         if (p0.new) r0 = r2
;         if (!p0.new) r0 = r1
;     }
;
; # negative_pair
;     {
;         p0 = cmp.gt(r1,#-1)
;         if (p0.new) r0 = r4
;         if (!p0.new) r0 = r2
;     }
;     {
;         r1 = mux(p0,r5,r3)
;         jumpr r31
;     }
;
; # natural_pair
;     {
;         p0 = cmp.gt(r1,#-1)
;         if (p0.new) r0 = r2
;         if (!p0.new) r0 = r4
;     }
;     {
;         r1 = mux(p0,r3,r5)
;         jumpr r31
;     }
;
; # equal
;     {
;         p0 = cmp.eq(r1,r0)
;         jumpr r31
;         if (p0.new) r0 = r2
;         if (!p0.new) r0 = r3
;     }
;
; # ordered
;     {
;         p0 = cmp.gtu(r0,r1)
;         jumpr r31
;         if (p0.new) r0 = r2
;         if (!p0.new) r0 = r3
;     }
;
; # ordered_pairs
;     {
;         p0 = cmp.gt(r1:0,r3:2)
;         if (p0.new) r0 = r4
;         if (!p0.new) r0 = r2
;     }
;     {
;         r1 = mux(p0,r5,r3)
;         jumpr r31
;     }
;
; # logic_of_and
;     {
;         p0 = cmp.gt(r0,#1)
;         p1 = cmp.gt(r1,#2)
;         p2 = cmp.gt(r2,#3)
;     }
;     {
;         p3 = or(p0,and(p1,p2))
;         jumpr r31
;         if (p3.new) r0 = #1
;         if (!p3.new) r0 = #0
;     }
;
; # logic_of_or
;     {
;         p0 = cmp.gt(r0,#1)
;         p1 = cmp.gt(r1,#2)
;         p2 = cmp.gt(r2,#3)
;     }
;     {
;         p3 = and(p0,or(p1,p2))
;         jumpr r31
;         if (p3.new) r0 = #1
;         if (!p3.new) r0 = #0
;     }
;
; # logic_of_not
;     {
;         p0 = tstbit(r0,#0)
;         p1 = cmp.gt(r1,#1)
;     }
;     {
;         p2 = and(p1,!p0)
;         jumpr r31
;         if (p2.new) r0 = #1
;         if (!p2.new) r0 = #0
;     }
;
; # not
;     {
;         p0 = tstbit(r0,#0)
;         if (!p0.new) r0 = #1
;         if (p0.new) r0 = #0
;         jumpr r31
;     }
;
; # logic
;     {
;         p0 = cmp.gt(r0,#1)
;         p1 = cmp.gt(r1,#2)
;     }
;     {
;         p2 = xor(p0,p1)
;         jumpr r31
;         if (p2.new) r0 = #1
;         if (!p2.new) r0 = #0
;     }
;
; # chosen_bit
;     {
;         p0 = tstbit(r0,#5)
;         jumpr r31
;         if (p0.new) r0 = r1
;         if (!p0.new) r0 = r2
;     }
;
; # low_bit_of_pair
;     {
;         p0 = tstbit(r0,#0)
;         if (p0.new) r0 = r2
;         if (!p0.new) r0 = r4
;     }
;     {
;         r1 = mux(p0,r3,r5)
;         jumpr r31
;     }
