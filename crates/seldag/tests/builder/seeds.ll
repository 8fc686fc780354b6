define i32 @arithmetic(i32 %a, i64 %b, float %x, <2 x i32> %v) {
  %c = add nsw i32 %a, 1
  %d = udiv exact i32 %c, 3
  %e = zext nneg i32 %d to i64
  %f = icmp samesign ult i64 %e, %b
  %g = fadd nnan float %x, 1.0
  %h = fneg float %g
  %i = fcmp fast olt float %h, %x
  %j = select i1 %f, i32 %c, i32 %d
  %k = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %l = insertelement <2 x i32> %k, i32 %j, i64 0
  %m = extractelement <2 x i32> %l, i32 1
  %n = freeze i32 %m
  %o = fptosi float %x to i8
  %p = bitcast float %x to i32
  ret i32 %n
}
;;
%pair = type { i32, [2 x i8] }
define void @memory(ptr %p, i32 %n) {
  %a = alloca %pair, i32 %n, align 8
  %b = getelementptr inbounds %pair, ptr %a, i64 0, i32 1, i64 1
  store volatile i8 1, ptr %b, align 1
  %c = load atomic i32, ptr %p acquire, align 4
  store atomic i32 %c, ptr %p syncscope("singlethread") release, align 4
  %d = atomicrmw add ptr %p, i32 1 monotonic
  %e = cmpxchg weak ptr %p, i32 %c, i32 %d acq_rel acquire, align 4
  %f = extractvalue { i32, i1 } %e, 0
  %g = insertvalue %pair undef, i8 1, 1, 0
  fence seq_cst
  %h = ptrtoint ptr %p to i64
  %i = atomicrmw xchg ptr %p, float 1.0 seq_cst
  ret void
}
;;
@target = global ptr blockaddress(@control, %far)
define i32 @control(i32 %n, ptr %p) personality ptr @control {
entry:
  switch i32 %n, label %loop [ i32 1, label %join i32 2, label %join ]
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %far ]
  %next = invoke i32 %p(i32 %i) to label %far unwind label %pad
far:
  br i1 true, label %loop, label %join
join:
  %x = phi float [ 1.0, %entry ], [ 1.0, %entry ], [ 0.0, %far ]
  indirectbr ptr %p, [label %end]
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e
end:
  ret i32 %n
}
;;
declare signext i8 @a(ptr byval(i32) align 4, i32 zeroext, float) nounwind
declare void @b(ptr sret(i32), ptr readonly, ...) #0
declare noalias ptr @c(i64 range(i64 0, 8), ptr returned) "frame-pointer"="all"
define fastcc i32 @calls(ptr %p, i32 %n) noinline optnone {
  %a = call signext i8 @a(ptr byval(i32) align 4 %p, i32 zeroext %n, float 1.0)
  call void (ptr, ptr, ...) @b(ptr sret(i32) %p, ptr %p, i32 %n) cold
  %b = tail call nnan float %p(ptr nonnull %p)
  %c = musttail call fastcc i32 @calls(ptr %p, i32 %n)
  ret i32 %c
}
attributes #0 = { cold memory(read) }
;;
define i32 @builtins(ptr %p, i32 %n, float %x, ...) {
  %s = alloca i64
  call void @llvm.lifetime.start.p0(ptr %s)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %s, ptr %p, i64 8, i1 false)
  call void @llvm.va_start.p0(ptr %p)
  %v = va_arg ptr %p, i32
  %a = call i32 @llvm.ctlz.i32(i32 %n, i1 true)
  %b = call float @llvm.fabs.f32(float %x)
  %c = call i32 asm sideeffect "", "=r,r,*m,~{memory}"(i32 %n, ptr elementtype(i8) %p)
  callbr void asm "", "r,!i"(i32 %c) to label %next [label %next]
next:
  ret i32 %a
}
declare i32 @llvm.ctlz.i32(i32, i1 immarg)
declare float @llvm.fabs.f32(float)
;;
$group = comdat any
@a = internal global i32 1, align 4
@b = linkonce_odr unnamed_addr constant [2 x i8] c"ab", section "s", comdat($group)
@c = external thread_local global ptr
@d = common global i64 0
@e = global { ptr, i64 } { ptr getelementptr inbounds (i8, ptr @a, i64 1), i64 ptrtoint (ptr @d to i64) }
@f = hidden alias i32, ptr @a
@g = alias i32, ptr @f
@h = ifunc void (), ptr @resolver
@llvm.used = appending global [1 x ptr] [ptr @a], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @resolver, ptr null }]
declare extern_weak void @absent()
define dso_local ptr @resolver() unnamed_addr section "t" comdat($group) align 8 prefix i32 1 {
  ret ptr @absent
}
;;
define float @hints(ptr %p, i1 %c) {
  %a = load i32, ptr %p, !range !0, !tbaa !1
  %b = load ptr, ptr %p, !nonnull !4, !align !5, !noalias !6
  %d = fdiv float 1.0, 1.0, !fpmath !9
  br i1 %c, label %e, label %e, !prof !10
e:
  ret float %d
}
!llvm.module.flags = !{!11}
!0 = !{i32 0, i32 2, i32 8, i32 64}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !3, i64 0}
!3 = !{!"root"}
!4 = !{}
!5 = !{i64 8}
!6 = !{!7}
!7 = distinct !{!7, !8}
!8 = distinct !{!8}
!9 = !{float 1.0}
!10 = !{!"branch_weights", i32 1, i32 2}
!11 = !{i32 1, !"wchar_size", i32 2}
;;
define void @described(i32 %n) !dbg !3 {
  #dbg_value(i32 %n, !6, !DIExpression(DW_OP_plus_uconst, 1), !8)
  ret void, !dbg !8
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !5)
!5 = !{null, !7}
!6 = !DILocalVariable(name: "n", arg: 1, scope: !3, type: !7, flags: DIFlagArtificial)
!7 = !DIBasicType(name: "int", size: 64, encoding: DW_ATE_signed)
!8 = !DILocation(line: 2, column: 3, scope: !3)
