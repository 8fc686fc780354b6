; Shapes that the combiner usually takes apart before selection.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -disable-pass=combine,combine-again -stop-after=emit

define <4 x i16> @mask_without(<4 x i16> %x, <4 x i16> %y, <4 x i16> %z) nounwind {
  %1 = icmp sgt <4 x i16> %x, %y
  %2 = icmp eq <4 x i16> %x, %z
  %3 = xor <4 x i1> %2, splat (i1 -1)
  %4 = and <4 x i1> %1, %3
  %5 = select <4 x i1> %4, <4 x i16> %y, <4 x i16> %z
  ret <4 x i16> %5
}

define i4 @invert_mask(<4 x i16> %x, <4 x i16> %y) nounwind {
  %1 = icmp sgt <4 x i16> %x, %y
  %2 = xor <4 x i1> %1, splat (i1 -1)
  %3 = bitcast <4 x i1> %2 to i4
  ret i4 %3
}

; ---- expected output ----
; # mask_without
;     {
;         p0 = vcmph.gt(r1:0,r3:2)
;         p1 = vcmph.eq(r1:0,r5:4)
;     }
;     {
;         p2 = and(p0,!p1)
;     }
;     {
;         r1:0 = vmux(p2,r3:2,r5:4)
;         jumpr r31
;     }
;
; # invert_mask
;     {
;         p0 = vcmph.gt(r1:0,r3:2)
;     }
;     {
;         p1 = not(p0)
;     }
;     {
;         r4 = p1
;     }
;     {
;         p2 = tstbit(r4,#0)
;         p3 = tstbit(r4,#2)
;         if (p2.new) r0 = #1
;         if (!p2.new) r0 = #0
;     }
;     {
;         p0 = tstbit(r4,#4)
;         r5 = lsr(r4,#6)
;         r6 = mux(p3,#1,#0)
;     }
;     {
;         r0 |= asl(r6,#1)
;         r7 = mux(p0,#1,#0)
;     }
;     {
;         r0 |= asl(r7,#2)
;     }
;     {
;         r0 |= asl(r5,#3)
;         jumpr r31
;     }
