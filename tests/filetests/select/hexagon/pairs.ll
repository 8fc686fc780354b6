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

; ---- expected output ----
; # constant_mask
;     {
;         r2 = #0
;     }
;     {
;         p0 = r2
;     }
;     {
;         r1:0 = mask(p0)
;         jumpr r31
;     }
;
; # extend_word
;     {
;         r7:6 = sxtw(r4)
;         r1 = #-1
;     }
;     {
;         r9:8 = asr(r7:6,#63)
;         p0 = r1
;     }
;     {
;         r11:10 = xor(r3:2,r9:8)
;         r13:12 = xor(r7:6,r9:8)
;     }
;     {
;         r15:14 = sub(r11:10,r9:8,p0):carry
;     }
;     {
;         r5:4 = sub(r13:12,r9:8,p0):carry
;         memw(r0+#0) = r14
;         memw(r0+#4) = r15
;     }
;     {
;         jumpr r31
;         memw(r0+#8) = r4
;     }
;
; # number_below
;     {
;         r5:4 = combine(r0,#5)
;         r6 = and(r1,#31)
;     }
;     {
;         r3:2 = asl(r5:4,r6)
;     }
;     {
;         r0 = r3
;         jumpr r31
;     }
;
; # number_above
;     {
;         r5:4 = combine(#5,r0)
;         r6 = and(r1,#31)
;     }
;     {
;         r3:2 = asl(r5:4,r6)
;     }
;     {
;         r0 = r3
;         jumpr r31
;     }
;
; # not
;     {
;         r11:10 = sxtw(r4)
;         r1 = #0
;         r7:6 = memd(r29+#0)
;         r9:8 = memd(r29+#8)
;     }
;     {
;         p0 = r1
;         r13:12 = combine(#-1,#-1)
;         r28 = #-1
;     }
;     {
;         r15:14 = sxtw(r8)
;         r5:4 = add(r3:2,r7:6,p0):carry
;         r9:8 = combine(#0,##2147483647)
;     }
;     {
;         r3:2 = add(r11:10,r15:14,p0):carry
;         p1 = cmp.gtu(r13:12,r5:4)
;         r7:6 = combine(#-1,##2147483648)
;     }
;     {
;         p2 = cmp.eq(r3:2,r9:8)
;         p3 = cmp.gt(r9:8,r3:2)
;     }
;     {
;         p0 = and(p2,p1)
;         p1 = not(p2)
;     }
;     {
;         p2 = or(p0,and(p1,p3))
;         if (!p2.new) r3 = r1
;         if (!p2.new) r2 = ##2147483647
;     }
;     {
;         p0 = cmp.eq(r3:2,r7:6)
;         p1 = cmp.gt(r7:6,r3:2)
;         r10 = mux(p2,r4,r28)
;         r11 = mux(p2,r5,r28)
;     }
;     {
;         p3 = not(p0)
;     }
;     {
;         p0 = and(p3,p1)
;         if (p0.new) r12 = r1
;         if (!p0.new) r12 = r10
;     }
;     {
;         if (p0) r2 = ##-2147483648
;         r8 = mux(p0,r1,r11)
;         memw(r0+#0) = r12
;     }
;     {
;         jumpr r31
;         memw(r0+#4) = r8
;         memw(r0+#8) = r2
;     }
