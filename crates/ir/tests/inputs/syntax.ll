; Every corner of the syntax. A stray { or " or blockaddress(@flow, %nowhere) in a comment means nothing.
source_filename = "syntax.c"
target datalayout = "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64"
module asm "first"
module asm "second"
/* A block comment } */
$group = comdat any
$"quoted name" = comdat nodeduplicate
%outer = type { i8, %inner, [3 x <{ i8, i32 }>] }
%inner = type { i64, ptr }
%0 = type opaque

@0 = private unnamed_addr constant [4 x i8] c"a\\\22\00", align 1
@"quoted name" = weak_odr hidden thread_local(initialexec) global i32 -1, section "s;{", comdat, align 8, !note !0
@"\FF" = extern_weak global %0
@mixed = global [3 x i32] [i32 1, i32 ptrtoint (ptr @later to i32), i32 u0xFF], comdat($group)
@halves = global [2 x i16] [i16 -2, i16 258] #1
@later = internal global %outer { i8 1, %inner { i64 2, ptr getelementptr inbounds nuw inrange(-1, 3) (i8, ptr @0, i32 1) }, [3 x <{ i8, i32 }>] zeroinitializer }
@distance = constant i32 sub (i32 ptrtoint (ptr dso_local_equivalent @flow to i32), i32 ptrtoint (ptr @distance to i32))
@labels = constant [2 x ptr] [ptr blockaddress(@flow, %"exit block"), ptr blockaddress(@flow, %7)]
@lanes = global { <4 x i1>, <2 x half>, i100 } { <4 x i1> splat (i1 true), <2 x half> <half 1.5, half 0xH7C01>, i100 -1 }
@shared = common global i32 0
@marked = global i32 0, partition "part", code_model "large", no_sanitize_address, !associated !{ptr @later} "bss-section"="zeros"
@other = alias i8, getelementptr (i8, ptr @later, i32 4)
@chosen = ifunc void (), ptr @resolve
@llvm.used = appending global [1 x ptr] [ptr @later], section "llvm.metadata"

declare !note !0 i32 @personality(...)
declare fastcc noundef signext range(i8 0, 5) i8 @callee(ptr byval(%inner) align 8 captures(none), i16 zeroext) #0

define ptr @resolve() local_unnamed_addr align 16 prefix { i8 } { i8 1 } { ret ptr null }

define i32 @flow(i32, ptr %p, i1 %5) #1 section "code" personality ptr @personality !note !0 {
  switch i32 %0, label %"exit block" [ i32 1, label %7 i32 -1, label %7 ], !prof !1
7:
  %carried = phi i32 [ %0, %6 ], [ %0, %6 ], [ %next, %cold ]
  %result = invoke fastcc i8 @callee(ptr byval(%inner) %p, i16 3) to label %align unwind label %pad
align:
  %next = zext nneg i8 %result to i32
  callbr void asm sideeffect "jump ${0:l}", "!i"() to label %cold [label %"exit block"]
cold:
  indirectbr ptr blockaddress(@flow, %7), [label %7, label %"exit block"]
pad:
  %thrown = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %thrown
"exit block":
  ret i32 0
dead:
  %self = add i32 %self, 1
  unreachable
}

define void @attributed() uwtable(sync) shadowcallstack vscale_range(2,8) !associated !{ptr @later} {
  call void @attributed() "trap-func-name"="stop", !srcloc !{i64 7}
  ret void
}

define void @memory(ptr noalias %p, ptr addrspace(1) %far, i32 %n) {
  %a = load volatile i32, ptr %p, align 2, !tbaa !5, !alias.scope !9, !range !{i32 0, i32 2}
  store atomic i32 %a, ptr %p syncscope("singlethread") release, align 4, !tbaa !6, !noalias !9
  %b = load i32, ptr addrspace(1) %far, !tbaa !10
  %slot = alloca %outer, i32 %n, align 16
  %field = getelementptr inbounds %outer, ptr %slot, i32 %n, i32 2, i64 1, i32 1
  %many = getelementptr %inner, ptr %p, <2 x i32> <i32 0, i32 1>, <2 x i32> splat (i32 1)
  %old = atomicrmw volatile fadd ptr %p, float 1.0e+00 acq_rel
  %pair = cmpxchg weak ptr %p, i64 0, i64 1 seq_cst monotonic
  %won = extractvalue { i64, i1 } %pair, 1, !note !0
  %again = insertvalue { i64, i1 } %pair, i1 %won, 1
  fence seq_cst
  %item = va_arg ptr %p, double
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i32 8) ]
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %p, ptr %slot, i32 8, i1 false)
  %stack = call i32 @llvm.read_register.i32(metadata !{!"sp"})
  ret void
}

define <vscale x 2 x float> @vectors(<vscale x 2 x float> %s, <4 x i32> %v, <4 x i1> %m, float %f) strictfp {
  %sum = fadd nnan nsz <vscale x 2 x float> %s, splat (float 0x3FF0000000000000)
  %mix = shufflevector <4 x i32> %v, <4 x i32> poison, <2 x i32> <i32 poison, i32 7>
  %less = icmp samesign ult <4 x i32> %v, zeroinitializer
  %pick = select <4 x i1> %less, <4 x i32> %v, <4 x i32> undef
  %part = call { <2 x i32>, <2 x i32> } @llvm.vector.deinterleave2(<4 x i32> %v)
  %some = call <4 x i32> @llvm.vp.add.v4i32(<4 x i32> %v, <4 x i32> %v, <4 x i1> %m, i32 3)
  %most = call i32 @llvm.vp.reduce.smax.v4i32(i32 0, <4 x i32> %v, <4 x i1> %m, i32 3)
  %same = call <4 x i1> @llvm.vp.icmp.v4i32(<4 x i32> %v, <4 x i32> %v, metadata !"eq", <4 x i1> %m, i32 3)
  %down = call float @llvm.experimental.constrained.trunc.f32(float %f, metadata !"fpexcept.strict") strictfp
  %test = call i1 @llvm.experimental.constrained.fcmps.f32(float %f, float %f, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %tail = musttail call <vscale x 2 x float> @vectors(<vscale x 2 x float> %sum, <4 x i32> %v, <4 x i1> %m, float %f) strictfp
  ret <vscale x 2 x float> %tail
}

attributes #0 = { nounwind memory(argmem: read) allocsize(1) }
attributes #1 = { uwtable(sync) alignstack=8 "target-cpu"="fast" "flag" }

!llvm.module.flags = !{!11}
!0 = !{}
!1 = !{!"branch_weights", !"expected", i32 1, i32 2000, i32 -1}
!2 = !{!"root"}
!3 = !{!"int", !2, i64 0}
!4 = !{!"float", !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!4, !4, i64 0}
!7 = distinct !{!7, !"domain"}
!8 = distinct !{!8, !7}
!9 = !{!8}
!10 = !{!3, !3, i64 0, i64 1}
!11 = !{i32 8, !"PIC Level", i32 2}
