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
