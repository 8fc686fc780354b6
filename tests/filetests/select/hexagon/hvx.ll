; Whole vectors, pairs of them, and their predicates.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -mattr=+hvxv67,+hvx-length128b -stop-after=emit

define void @load_and_store(ptr %m, <32 x i32> %x) nounwind {
  %1 = load <32 x i32>, ptr %m
  %2 = add <32 x i32> %1, %x
  store <32 x i32> %2, ptr %m
  ret void
}

define <64 x i32> @splat_pair(i32 %x) nounwind {
  %1 = insertelement <64 x i32> poison, i32 %x, i32 0
  %2 = shufflevector <64 x i32> %1, <64 x i32> poison, <64 x i32> zeroinitializer
  ret <64 x i32> %2
}

define <32 x i32> @splat_vector(i32 %x) nounwind {
  %1 = insertelement <32 x i32> poison, i32 %x, i32 0
  %2 = shufflevector <32 x i32> %1, <32 x i32> poison, <32 x i32> zeroinitializer
  ret <32 x i32> %2
}

define <64 x i32> @join_vectors(<32 x i32> %x, <32 x i32> %y) nounwind {
  %1 = shufflevector <32 x i32> %y, <32 x i32> %x, <64 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31, i32 32, i32 33, i32 34, i32 35, i32 36, i32 37, i32 38, i32 39, i32 40, i32 41, i32 42, i32 43, i32 44, i32 45, i32 46, i32 47, i32 48, i32 49, i32 50, i32 51, i32 52, i32 53, i32 54, i32 55, i32 56, i32 57, i32 58, i32 59, i32 60, i32 61, i32 62, i32 63>
  ret <64 x i32> %1
}

define <32 x i32> @half_of_pair(<64 x i32> %x) nounwind {
  %1 = shufflevector <64 x i32> %x, <64 x i32> %x, <32 x i32> <i32 32, i32 33, i32 34, i32 35, i32 36, i32 37, i32 38, i32 39, i32 40, i32 41, i32 42, i32 43, i32 44, i32 45, i32 46, i32 47, i32 48, i32 49, i32 50, i32 51, i32 52, i32 53, i32 54, i32 55, i32 56, i32 57, i32 58, i32 59, i32 60, i32 61, i32 62, i32 63>
  ret <32 x i32> %1
}

define <64 x i32> @unpack_signed(<64 x i16> %x) nounwind {
  %1 = sext <64 x i16> %x to <64 x i32>
  ret <64 x i32> %1
}

define <128 x i16> @unpack(<128 x i8> %x) nounwind {
  %1 = zext <128 x i8> %x to <128 x i16>
  ret <128 x i16> %1
}

define <32 x i32> @accumulate(<32 x i32> %a, <32 x i32> %x) nounwind {
  %1 = shl <32 x i32> %x, splat (i32 3)
  %2 = add <32 x i32> %a, %1
  ret <32 x i32> %2
}

define <64 x i32> @add_pairs(<64 x i32> %x, <64 x i32> %y) nounwind {
  %1 = add <64 x i32> %x, %y
  ret <64 x i32> %1
}

define <64 x i32> @subtract_pairs(<64 x i32> %x, <64 x i32> %y) nounwind {
  %1 = sub <64 x i32> %x, %y
  ret <64 x i32> %1
}

define <32 x i32> @invert_vector(<32 x i32> %x) nounwind {
  %1 = xor <32 x i32> %x, splat (i32 -1)
  ret <32 x i32> %1
}

define <32 x i32> @select_bytes(<32 x i32> %x, <32 x i32> %y, <32 x i32> %z) nounwind {
  %1 = icmp sgt <32 x i32> %x, %y
  %2 = select <32 x i1> %1, <32 x i32> %x, <32 x i32> %z
  ret <32 x i32> %2
}

define <32 x i1> @no_lanes() nounwind {
  ret <32 x i1> splat (i1 0)
}

define <32 x i1> @all_lanes() nounwind {
  ret <32 x i1> splat (i1 -1)
}

define <32 x i32> @splat_predicate(i1 %p, <32 x i32> %x, <32 x i32> %y) nounwind {
  %1 = insertelement <32 x i1> poison, i1 %p, i32 0
  %2 = shufflevector <32 x i1> %1, <32 x i1> poison, <32 x i32> zeroinitializer
  %3 = icmp sgt <32 x i32> %x, %y
  %4 = xor <32 x i1> %2, %3
  %5 = select <32 x i1> %4, <32 x i32> %x, <32 x i32> %y
  ret <32 x i32> %5
}

define <32 x i32> @invert_predicate(<32 x i32> %x, <32 x i32> %y) nounwind {
  %1 = icmp ne <32 x i32> %x, %y
  %2 = sext <32 x i1> %1 to <32 x i32>
  ret <32 x i32> %2
}

define <32 x i32> @predicate_and(<32 x i32> %x, <32 x i32> %y, <32 x i32> %z) nounwind {
  %1 = icmp sgt <32 x i32> %x, %y
  %2 = icmp eq <32 x i32> %x, %z
  %3 = and <32 x i1> %1, %2
  %4 = select <32 x i1> %3, <32 x i32> %y, <32 x i32> %z
  ret <32 x i32> %4
}

define <32 x i32> @predicate_or(<32 x i32> %x, <32 x i32> %y, <32 x i32> %z) nounwind {
  %1 = icmp sgt <32 x i32> %x, %y
  %2 = icmp eq <32 x i32> %x, %z
  %3 = or <32 x i1> %1, %2
  %4 = select <32 x i1> %3, <32 x i32> %y, <32 x i32> %z
  ret <32 x i32> %4
}

define <32 x i32> @predicate_xor(<32 x i32> %x, <32 x i32> %y, <32 x i32> %z) nounwind {
  %1 = icmp sgt <32 x i32> %x, %y
  %2 = icmp eq <32 x i32> %x, %z
  %3 = xor <32 x i1> %1, %2
  %4 = select <32 x i1> %3, <32 x i32> %y, <32 x i32> %z
  ret <32 x i32> %4
}

; ---- expected output ----
; # load_and_store
;     {
;         v2.w = vadd(v1.w,v0.w)
;         jumpr r31
;         v1.cur = vmem(r0+#0)
;         vmem(r0+#0) = v2.new
;     }
;
; # splat_pair
;     {
;         v0 = vsplat(r0)
;     }
;     {
;         v1 = v0
;         jumpr r31
;     }
;
; # splat_vector
;     {
;         v0 = vsplat(r0)
;         jumpr r31
;     }
;
; # join_vectors
;     {
;         v1:0 = vcombine(v0,v1)
;         jumpr r31
;     }
;
; # half_of_pair
;     {
;         v0 = v1
;         jumpr r31
;     }
;
; # unpack_signed
;     {
;         v1:0.w = vunpack(v0.h)
;         jumpr r31
;     }
;
; # unpack
;     {
;         v1:0.uh = vunpack(v0.ub)
;         jumpr r31
;     }
;
; # accumulate
;     {
;         r0 = #3
;     }
;     {
;         v0.w += vasl(v1.w,r0)
;         jumpr r31
;     }
;
; # add_pairs
;     {
;         v1:0.w = vadd(v1:0.w,v3:2.w)
;         jumpr r31
;     }
;
; # subtract_pairs
;     {
;         v1:0.w = vsub(v1:0.w,v3:2.w)
;         jumpr r31
;     }
;
; # invert_vector
;     {
;         v0 = vnot(v0)
;         jumpr r31
;     }
;
; # select_bytes
;     {
;         q0 = vcmp.gt(v0.w,v1.w)
;     }
;     {
;         v0 = vmux(q0,v0,v2)
;         jumpr r31
;     }
;
; # no_lanes
;     {
;         r0 = #0
;         r1 = #-1
;     }
;     {
;         q0 = vsetq(r0)
;     }
;     {
;         v0 = vand(q0,r1)
;         jumpr r31
;     }
;
; # all_lanes
;     {
;         r0 = #0
;         r1 = #-1
;     }
;     {
;         q0 = vsetq(r0)
;     }
;     {
;         q1 = not(q0)
;     }
;     {
;         v0 = vand(q1,r1)
;         jumpr r31
;     }
;
; # splat_predicate
;     {
;         p0 = tstbit(r0,#0)
;         if (p0.new) r1 = #-1
;         if (!p0.new) r1 = #0
;         q1 = vcmp.gt(v0.w,v1.w)
;     }
;     {
;         v2 = vsplat(r1)
;     }
;     {
;         q0 = vand(v2,r1)
;     }
;     {
;         q2 = xor(q0,q1)
;     }
;     {
;         v0 = vmux(q2,v0,v1)
;         jumpr r31
;     }
;
; # invert_predicate
;     {
;         r0 = #-1
;         q0 = vcmp.eq(v0.w,v1.w)
;     }
;     {
;         q1 = not(q0)
;     }
;     {
;         v0 = vand(q1,r0)
;         jumpr r31
;     }
;
; # predicate_and
;     {
;         q0 = vcmp.gt(v0.w,v1.w)
;         q1 = vcmp.eq(v0.w,v2.w)
;     }
;     {
;         q2 = and(q0,q1)
;     }
;     {
;         v0 = vmux(q2,v1,v2)
;         jumpr r31
;     }
;
; # predicate_or
;     {
;         q0 = vcmp.gt(v0.w,v1.w)
;         q1 = vcmp.eq(v0.w,v2.w)
;     }
;     {
;         q2 = or(q0,q1)
;     }
;     {
;         v0 = vmux(q2,v1,v2)
;         jumpr r31
;     }
;
; # predicate_xor
;     {
;         q0 = vcmp.gt(v0.w,v1.w)
;         q1 = vcmp.eq(v0.w,v2.w)
;     }
;     {
;         q2 = xor(q0,q1)
;     }
;     {
;         v0 = vmux(q2,v1,v2)
;         jumpr r31
;     }
