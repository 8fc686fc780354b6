; Vectors in words and pairs.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=emit

define <4 x i16> @add_lanes(<4 x i16> %x, <4 x i16> %y) nounwind {
  %1 = add <4 x i16> %x, %y
  ret <4 x i16> %1
}

define <8 x i8> @subtract_lanes(<8 x i8> %x, <8 x i8> %y) nounwind {
  %1 = sub <8 x i8> %x, %y
  ret <8 x i8> %1
}

define <4 x i16> @add_signed_saturating(<4 x i16> %x, <4 x i16> %y) nounwind {
  %1 = call <4 x i16> @llvm.sadd.sat.v4i16(<4 x i16> %x, <4 x i16> %y)
  ret <4 x i16> %1
}

define <8 x i8> @add_unsigned_saturating(<8 x i8> %x, <8 x i8> %y) nounwind {
  %1 = call <8 x i8> @llvm.uadd.sat.v8i8(<8 x i8> %x, <8 x i8> %y)
  ret <8 x i8> %1
}

define <2 x i32> @subtract_signed_saturating(<2 x i32> %x, <2 x i32> %y) nounwind {
  %1 = call <2 x i32> @llvm.ssub.sat.v2i32(<2 x i32> %x, <2 x i32> %y)
  ret <2 x i32> %1
}

define <2 x i16> @subtract_unsigned_saturating(<2 x i16> %x, <2 x i16> %y) nounwind {
  %1 = call <2 x i16> @llvm.usub.sat.v2i16(<2 x i16> %x, <2 x i16> %y)
  ret <2 x i16> %1
}

define <8 x i8> @least_signed(<8 x i8> %x, <8 x i8> %y) nounwind {
  %1 = call <8 x i8> @llvm.smin.v8i8(<8 x i8> %x, <8 x i8> %y)
  ret <8 x i8> %1
}

define <4 x i16> @least_unsigned(<4 x i16> %x, <4 x i16> %y) nounwind {
  %1 = call <4 x i16> @llvm.umin.v4i16(<4 x i16> %x, <4 x i16> %y)
  ret <4 x i16> %1
}

define <2 x i32> @greatest_signed(<2 x i32> %x, <2 x i32> %y) nounwind {
  %1 = call <2 x i32> @llvm.smax.v2i32(<2 x i32> %x, <2 x i32> %y)
  ret <2 x i32> %1
}

define <8 x i8> @greatest_unsigned(<8 x i8> %x, <8 x i8> %y) nounwind {
  %1 = call <8 x i8> @llvm.umax.v8i8(<8 x i8> %x, <8 x i8> %y)
  ret <8 x i8> %1
}

define <4 x i16> @absolute_lanes(<4 x i16> %x) nounwind {
  %1 = call <4 x i16> @llvm.abs.v4i16(<4 x i16> %x, i1 false)
  ret <4 x i16> %1
}

define <4 x i8> @multiply_bytes(<4 x i8> %x, <4 x i8> %y) nounwind {
  %1 = mul <4 x i8> %x, %y
  ret <4 x i8> %1
}

define <2 x i16> @multiply_two_halfwords(<2 x i16> %x, <2 x i16> %y) nounwind {
  %1 = mul <2 x i16> %x, %y
  ret <2 x i16> %1
}

define <4 x i16> @multiply_four_halfwords(<4 x i16> %x, <4 x i16> %y) nounwind {
  %1 = mul <4 x i16> %x, %y
  ret <4 x i16> %1
}

define i8 @sum_bytes(<8 x i8> %x) nounwind {
  %1 = call i8 @llvm.vector.reduce.add.v8i8(<8 x i8> %x)
  ret i8 %1
}

define i16 @sum_halfwords(<4 x i16> %x) nounwind {
  %1 = call i16 @llvm.vector.reduce.add.v4i16(<4 x i16> %x)
  ret i16 %1
}

define <4 x i16> @shift_left(<4 x i16> %x) nounwind {
  %1 = shl <4 x i16> %x, splat (i16 3)
  ret <4 x i16> %1
}

define <2 x i32> @shift_right(<2 x i32> %x) nounwind {
  %1 = lshr <2 x i32> %x, splat (i32 3)
  ret <2 x i32> %1
}

define <4 x i16> @shift_signed(<4 x i16> %x) nounwind {
  %1 = ashr <4 x i16> %x, splat (i16 3)
  ret <4 x i16> %1
}

define <2 x i32> @shift_left_by(i32 %n, <2 x i32> %x) nounwind {
  %1 = insertelement <2 x i32> poison, i32 %n, i32 0
  %2 = shufflevector <2 x i32> %1, <2 x i32> poison, <2 x i32> zeroinitializer
  %3 = shl <2 x i32> %x, %2
  ret <2 x i32> %3
}

define <2 x i32> @shift_right_by(i32 %n, <2 x i32> %x) nounwind {
  %1 = insertelement <2 x i32> poison, i32 %n, i32 0
  %2 = shufflevector <2 x i32> %1, <2 x i32> poison, <2 x i32> zeroinitializer
  %3 = lshr <2 x i32> %x, %2
  ret <2 x i32> %3
}

define <2 x i32> @shift_signed_by(i32 %n, <2 x i32> %x) nounwind {
  %1 = insertelement <2 x i32> poison, i32 %n, i32 0
  %2 = shufflevector <2 x i32> %1, <2 x i32> poison, <2 x i32> zeroinitializer
  %3 = ashr <2 x i32> %x, %2
  ret <2 x i32> %3
}

define <4 x i16> @sign_extend_lanes(<4 x i8> %x) nounwind {
  %1 = sext <4 x i8> %x to <4 x i16>
  ret <4 x i16> %1
}

define <2 x i32> @zero_extend_lanes(<2 x i16> %x) nounwind {
  %1 = zext <2 x i16> %x to <2 x i32>
  ret <2 x i32> %1
}

define <4 x i8> @narrow_halfwords(<4 x i16> %x) nounwind {
  %1 = trunc <4 x i16> %x to <4 x i8>
  ret <4 x i8> %1
}

define <2 x i16> @narrow_words(<2 x i32> %x) nounwind {
  %1 = trunc <2 x i32> %x to <2 x i16>
  ret <2 x i16> %1
}

define <4 x i16> @select_lanes(<4 x i16> %x, <4 x i16> %y, <4 x i16> %z) nounwind {
  %1 = icmp sgt <4 x i16> %x, %y
  %2 = select <4 x i1> %1, <4 x i16> %x, <4 x i16> %z
  ret <4 x i16> %2
}

define <4 x i16> @spread_mask(<4 x i16> %x, <4 x i16> %y) nounwind {
  %1 = icmp sgt <4 x i16> %x, %y
  %2 = sext <4 x i1> %1 to <4 x i16>
  ret <4 x i16> %2
}

define <4 x i8> @spread_mask_to_bytes(<4 x i16> %x, <4 x i16> %y) nounwind {
  %1 = icmp sgt <4 x i16> %x, %y
  %2 = sext <4 x i1> %1 to <4 x i8>
  ret <4 x i8> %2
}

define <2 x i16> @spread_mask_to_halfwords(<2 x i32> %x, <2 x i32> %y) nounwind {
  %1 = icmp sgt <2 x i32> %x, %y
  %2 = sext <2 x i1> %1 to <2 x i16>
  ret <2 x i16> %2
}

define <4 x i16> @mask_without(<4 x i16> %x, <4 x i16> %y, <4 x i16> %z) nounwind {
  %1 = icmp sgt <4 x i16> %x, %y
  %2 = icmp ne <4 x i16> %x, %z
  %3 = and <4 x i1> %1, %2
  %4 = select <4 x i1> %3, <4 x i16> %y, <4 x i16> %z
  ret <4 x i16> %4
}

define <4 x i16> @invert_mask(<4 x i16> %x, <4 x i16> %y) nounwind {
  %1 = icmp ne <4 x i16> %x, %y
  %2 = sext <4 x i1> %1 to <4 x i16>
  ret <4 x i16> %2
}

define <4 x i16> @mask_logic(<4 x i16> %x, <4 x i16> %y, <4 x i16> %z) nounwind {
  %1 = icmp sgt <4 x i16> %x, %y
  %2 = icmp eq <4 x i16> %x, %z
  %3 = xor <4 x i1> %1, %2
  %4 = select <4 x i1> %3, <4 x i16> %y, <4 x i16> %z
  ret <4 x i16> %4
}

define void @constant_mask(ptr %m) nounwind {
  store <8 x i1> splat (i1 -1), ptr %m
  ret void
}

define <4 x i16> @splat_mask(i1 %p, <4 x i16> %x, <4 x i16> %y) nounwind {
  %1 = insertelement <4 x i1> poison, i1 %p, i32 0
  %2 = shufflevector <4 x i1> %1, <4 x i1> poison, <4 x i32> zeroinitializer
  %3 = icmp sgt <4 x i16> %x, %y
  %4 = xor <4 x i1> %2, %3
  %5 = select <4 x i1> %4, <4 x i16> %x, <4 x i16> %y
  ret <4 x i16> %5
}

define <8 x i8> @to_predicate(i8 %n, <8 x i8> %x, <8 x i8> %y) nounwind {
  %1 = bitcast i8 %n to <8 x i1>
  %2 = select <8 x i1> %1, <8 x i8> %x, <8 x i8> %y
  ret <8 x i8> %2
}

define i8 @from_predicate(<8 x i8> %x, <8 x i8> %y) nounwind {
  %1 = icmp eq <8 x i8> %x, %y
  %2 = bitcast <8 x i1> %1 to i8
  ret i8 %2
}

define <4 x i8> @constant_word() nounwind {
  ret <4 x i8> splat (i8 5)
}

define <4 x i16> @constant_pair() nounwind {
  ret <4 x i16> splat (i16 5)
}

define <4 x i8> @splat_bytes(i8 %x) nounwind {
  %1 = insertelement <4 x i8> poison, i8 %x, i32 0
  %2 = shufflevector <4 x i8> %1, <4 x i8> poison, <4 x i32> zeroinitializer
  ret <4 x i8> %2
}

define <2 x i16> @splat_halfwords(i16 %x) nounwind {
  %1 = insertelement <2 x i16> poison, i16 %x, i32 0
  %2 = shufflevector <2 x i16> %1, <2 x i16> poison, <2 x i32> zeroinitializer
  ret <2 x i16> %2
}

define <8 x i8> @splat_eight_bytes(i8 %x) nounwind {
  %1 = insertelement <8 x i8> poison, i8 %x, i32 0
  %2 = shufflevector <8 x i8> %1, <8 x i8> poison, <8 x i32> zeroinitializer
  ret <8 x i8> %2
}

define <2 x i32> @splat_words(i32 %x) nounwind {
  %1 = insertelement <2 x i32> poison, i32 %x, i32 0
  %2 = shufflevector <2 x i32> %1, <2 x i32> poison, <2 x i32> zeroinitializer
  ret <2 x i32> %2
}

define <4 x i16> @shuffle(<4 x i16> %x, <4 x i16> %y) nounwind {
  %1 = shufflevector <4 x i16> %x, <4 x i16> %y, <4 x i32> <i32 0, i32 4, i32 2, i32 6>
  ret <4 x i16> %1
}

define <2 x i16> @build_word(i16 %x, i16 %y) nounwind {
  %1 = insertelement <2 x i16> poison, i16 %x, i32 0
  %2 = insertelement <2 x i16> %1, i16 %y, i32 1
  ret <2 x i16> %2
}

define <2 x i32> @build_pair(i32 %x, i32 %y) nounwind {
  %1 = insertelement <2 x i32> poison, i32 %x, i32 0
  %2 = insertelement <2 x i32> %1, i32 %y, i32 1
  ret <2 x i32> %2
}

define <4 x i8> @insert_in_word(i8 %n, <4 x i8> %x) nounwind {
  %1 = insertelement <4 x i8> %x, i8 %n, i32 2
  ret <4 x i8> %1
}

define <4 x i16> @insert_in_pair(i16 %n, <4 x i16> %x) nounwind {
  %1 = insertelement <4 x i16> %x, i16 %n, i32 2
  ret <4 x i16> %1
}

; ---- expected output ----
; # add_lanes
;     {
;         r1:0 = vaddh(r1:0,r3:2)
;         jumpr r31
;     }
;
; # subtract_lanes
;     {
;         r1:0 = vsubub(r1:0,r3:2)
;         jumpr r31
;     }
;
; # add_signed_saturating
;     {
;         r1:0 = vaddh(r1:0,r3:2):sat
;         jumpr r31
;     }
;
; # add_unsigned_saturating
;     {
;         r1:0 = vaddub(r1:0,r3:2):sat
;         jumpr r31
;     }
;
; # subtract_signed_saturating
;     {
;         r1:0 = vsubw(r1:0,r3:2):sat
;         jumpr r31
;     }
;
; # subtract_unsigned_saturating
;     {
;         r0 = vsubuh(r0,r1):sat
;         jumpr r31
;     }
;
; # least_signed
;     {
;         r1:0 = vminb(r1:0,r3:2)
;         jumpr r31
;     }
;
; # least_unsigned
;     {
;         r1:0 = vminuh(r1:0,r3:2)
;         jumpr r31
;     }
;
; # greatest_signed
;     {
;         r1:0 = vmaxw(r1:0,r3:2)
;         jumpr r31
;     }
;
; # greatest_unsigned
;     {
;         r1:0 = vmaxub(r1:0,r3:2)
;         jumpr r31
;     }
;
; # absolute_lanes
;     {
;         r1:0 = vabsh(r1:0)
;         jumpr r31
;     }
;
; # multiply_bytes
;     {
;         r3:2 = vmpybu(r0,r1)
;     }
;     {
;         r0 = vtrunehb(r3:2)
;         jumpr r31
;     }
;
; # multiply_two_halfwords
;     {
;         r3:2 = vmpyh(r0,r1):sat
;     }
;     {
;         r0 = combine(r3.l,r2.l)
;         jumpr r31
;     }
;
; # multiply_four_halfwords
;     {
;         r5:4 = vmpyh(r1,r3):sat
;         r7:6 = vmpyh(r0,r2):sat
;     }
;     {
;         r1:0 = vtrunewh(r5:4,r7:6)
;         jumpr r31
;     }
;
; # sum_bytes
;     {
;         r3:2 = combine(#0,#0)
;     }
;     {
;         r5:4 = vraddub(r1:0,r3:2)
;     }
;     {
;         r0 = add(r4,r5)
;         jumpr r31
;     }
;
; # sum_halfwords
;     {
;         r3:2 = combine(#0,#0)
;     }
;     {
;         r0 = vradduh(r1:0,r3:2)
;         jumpr r31
;     }
;
; # shift_left
;     {
;         r1:0 = vaslh(r1:0,#3)
;         jumpr r31
;     }
;
; # shift_right
;     {
;         r1:0 = vlsrw(r1:0,#3)
;         jumpr r31
;     }
;
; # shift_signed
;     {
;         r1:0 = vasrh(r1:0,#3)
;         jumpr r31
;     }
;
; # shift_left_by
;     {
;         r1:0 = vaslw(r3:2,r0)
;         jumpr r31
;     }
;
; # shift_right_by
;     {
;         r1:0 = vlsrw(r3:2,r0)
;         jumpr r31
;     }
;
; # shift_signed_by
;     {
;         r1:0 = vasrw(r3:2,r0)
;         jumpr r31
;     }
;
; # sign_extend_lanes
;     {
;         r1:0 = vsxtbh(r0)
;         jumpr r31
;     }
;
; # zero_extend_lanes
;     {
;         r1:0 = vzxthw(r0)
;         jumpr r31
;     }
;
; # narrow_halfwords
;     {
;         r0 = vtrunehb(r1:0)
;         jumpr r31
;     }
;
; # narrow_words
;     {
;         r0 = combine(r1.l,r0.l)
;         jumpr r31
;     }
;
; # select_lanes
;     {
;         p0 = vcmph.gt(r1:0,r3:2)
;     }
;     {
;         r1:0 = vmux(p0,r1:0,r5:4)
;         jumpr r31
;     }
;
; # spread_mask
;     {
;         p0 = vcmph.gt(r1:0,r3:2)
;     }
;     {
;         r1:0 = mask(p0)
;         jumpr r31
;     }
;
; # spread_mask_to_bytes
;     {
;         p0 = vcmph.gt(r1:0,r3:2)
;     }
;     {
;         r5:4 = mask(p0)
;     }
;     {
;         r0 = vtrunehb(r5:4)
;         jumpr r31
;     }
;
; # spread_mask_to_halfwords
;     {
;         p0 = vcmpw.gt(r1:0,r3:2)
;     }
;     {
;         r5:4 = mask(p0)
;     }
;     {
;         r0 = combine(r5.l,r4.l)
;         jumpr r31
;     }
;
; # mask_without
;     {
;         p1 = vcmph.eq(r1:0,r5:4)
;         p0 = vcmph.gt(r1:0,r3:2)
;     }
;     {
;         p2 = not(p1)
;     }
;     {
;         p3 = and(p0,p2)
;     }
;     {
;         r1:0 = vmux(p3,r3:2,r5:4)
;         jumpr r31
;     }
;
; # invert_mask
;     {
;         p0 = vcmph.eq(r1:0,r3:2)
;     }
;     {
;         p1 = not(p0)
;     }
;     {
;         r1:0 = mask(p1)
;         jumpr r31
;     }
;
; # mask_logic
;     {
;         p0 = vcmph.gt(r1:0,r3:2)
;         p1 = vcmph.eq(r1:0,r5:4)
;     }
;     {
;         p2 = xor(p0,p1)
;     }
;     {
;         r1:0 = vmux(p2,r3:2,r5:4)
;         jumpr r31
;     }
;
; # constant_mask
;     {
;         jumpr r31
;         memb(r0+#0) = #-1
;     }
;
; # splat_mask
;     {
;         p0 = tstbit(r0,#0)
;         p2 = vcmph.gt(r3:2,r5:4)
;         if (p0.new) r6 = #-1
;         if (!p0.new) r6 = #0
;     }
;     {
;         p1 = r6
;     }
;     {
;         p3 = xor(p1,p2)
;     }
;     {
;         r1:0 = vmux(p3,r3:2,r5:4)
;         jumpr r31
;     }
;
; # to_predicate
;     {
;         p0 = r0
;     }
;     {
;         r1:0 = vmux(p0,r3:2,r5:4)
;         jumpr r31
;     }
;
; # from_predicate
;     {
;         p0 = vcmpb.eq(r1:0,r3:2)
;     }
;     {
;         r0 = p0
;         jumpr r31
;     }
;
; # constant_word
;     {
;         r0 = ##84215045
;         jumpr r31
;     }
;
; # constant_pair
;     {
;         r1 = ##327685
;         r0 = ##327685
;         jumpr r31
;     }
;
; # splat_bytes
;     {
;         r0 = vsplatb(r0)
;         jumpr r31
;     }
;
; # splat_halfwords
;     {
;         r0 = combine(r0.l,r0.l)
;         jumpr r31
;     }
;
; # splat_eight_bytes
;     {
;         r0 = vsplatb(r0)
;     }
;     {
;         r1 = r0
;         jumpr r31
;     }
;
; # splat_words
;     {
;         r1 = r0
;         jumpr r31
;     }
;
; # shuffle
;     {
;         r1:0 = shuffeh(r3:2,r1:0)
;         jumpr r31
;     }
;
; # build_word
;     {
;         r0 = combine(r1.l,r0.l)
;         jumpr r31
;     }
;
; # build_pair
;     {
;         jumpr r31
;     }
;
; # insert_in_word
;     {
;         r1 = insert(r0,#8,#16)
;     }
;     {
;         r0 = r1
;         jumpr r31
;     }
;
; # insert_in_pair
;     {
;         r3 = insert(r0,#16,#0)
;     }
;     {
;         r1:0 = combine(r3,r2)
;         jumpr r31
;     }
