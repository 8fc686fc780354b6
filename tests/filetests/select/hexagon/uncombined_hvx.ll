; Shapes that the combiner usually takes apart before selection.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -mattr=+hvxv67,+hvx-length128b -disable-pass=combine,combine-again -stop-after=emit

define <32 x i32> @invert_predicate(<32 x i32> %x, <32 x i32> %y, <32 x i32> %z) nounwind {
  %1 = icmp sgt <32 x i32> %x, %y
  %2 = xor <32 x i1> %1, splat (i1 -1)
  %3 = icmp eq <32 x i32> %x, %z
  %4 = xor <32 x i1> %2, %3
  %5 = select <32 x i1> %4, <32 x i32> %y, <32 x i32> %z
  ret <32 x i32> %5
}

; ---- expected output ----
; # invert_predicate
;     {
;         q0 = vcmp.gt(v0.w,v1.w)
;         q2 = vcmp.eq(v0.w,v2.w)
;     }
;     {
;         q1 = not(q0)
;     }
;     {
;         q3 = xor(q1,q2)
;     }
;     {
;         v0 = vmux(q3,v1,v2)
;         jumpr r31
;     }
