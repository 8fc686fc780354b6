source_filename = "complete.src"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm ".data"
module asm ".globl from_assembly"
module asm "from_assembly: .long 1000"

%mixed = type <{ i200, float, half, [2 x i8], <2 x i32>, i8, i64, ptr }>
%unknown = type opaque

$table = comdat any

@from_assembly = external global i32
@absent = extern_weak global %unknown
@table = dso_local protected local_unnamed_addr constant [3 x i32] [i32 1, i32 20, i32 300], section ".rodata.table", code_model "small", no_sanitize_address, comdat($table), align 64
@last = alias i32, getelementptr (i8, ptr @table, i64 8)
@own = thread_local(initialexec) global i32 4 "note"="kept"
@record = dso_local externally_initialized global %mixed <{ i200 -2, float 0.5, half 0xH3C00, [2 x i8] c"ab", <2 x i32> splat (i32 7), i8 undef, i64 sub (i64 ptrtoint (ptr @last to i64), i64 ptrtoint (ptr @table to i64)), ptr @absent }>

define i32 @globals() prefix i32 9 {
  %1 = getelementptr %mixed, ptr @record, i32 0, i32 6
  %2 = load i32, ptr %1, align 1
  %3 = load i32, ptr @from_assembly, align 4
  %4 = add i32 %2, %3
  %5 = load i32, ptr @last, align 4
  %6 = add i32 %4, %5
  %7 = load i32, ptr @own, align 4
  %8 = add i32 %6, %7
  ret i32 %8
}

define ptr @resolver() {
  ret ptr @globals
}

@chosen = ifunc i32 (), ptr @resolver

define i32 @memory() {
  %1 = alloca i32, align 4
  store volatile i32 5, ptr %1, align 4
  %count = load atomic i32, ptr %1 syncscope("singlethread") acquire, align 4
  %2 = alloca i32, i32 %count, align 32
  %3 = getelementptr inbounds i32, ptr %2, i32 2
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %3, ptr align 4 %1, i64 4, i1 false)
  %4 = atomicrmw add ptr %3, i32 2 seq_cst, align 4
  fence seq_cst
  %5 = cmpxchg volatile ptr %3, i32 7, i32 2 seq_cst monotonic, align 4
  %6 = extractvalue { i32, i1 } %5, 0
  %7 = load i32, ptr %3, align 4, !tbaa !0, !alias.scope !1
  %8 = mul nsw i32 %6, %7
  ret i32 %8
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @values() #0 {
  %1 = insertelement <4 x i32> poison, i32 9, i32 0
  %2 = shufflevector <4 x i32> %1, <4 x i32> poison, <4 x i32> zeroinitializer
  %3 = shufflevector <4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> %2, <3 x i32> <i32 4, i32 2, i32 poison>
  %4 = extractelement <3 x i32> %3, i32 1
  %5 = freeze i32 %4
  %6 = fneg fast double -20.5
  %7 = insertvalue { [2 x double] } poison, double %6, 0, 1
  %8 = extractvalue { [2 x double] } %7, 0, 1
  %9 = call i32 @llvm.experimental.constrained.fptosi.i32.f64(double %8, metadata !"fpexcept.strict") strictfp
  %10 = fcmp ord double %8, %8
  %11 = select i1 %10, i32 %9, i32 1
  %12 = add i32 %11, %5
  ret i32 %12
}

declare i32 @llvm.experimental.constrained.fptosi.i32.f64(double, metadata)

define fastcc noundef signext i32 @control() {
  %1 = alloca i32, align 4
  indirectbr ptr blockaddress(@control, %jumped), [label %wrong, label %jumped], !prof !{!"branch_weights", i32 1, i32 99}

jumped:
  store i32 6, ptr %1, align 4
  %2 = call i32 asm "addl $1, $0", "=r,*m,0"(ptr elementtype(i32) %1, i32 6)
  callbr void asm sideeffect "jmp ${0:l}", "!i"() to label %fell [label %label]

fell:
  switch i32 6, label %wrong [
    i32 6, label %wrong
  ]

label:
  ret i32 %2

wrong:
  unreachable
}

define fastcc i32 @forwarder() {
  %1 = musttail call fastcc noundef signext i32 @control()
  ret i32 %1
}

define i32 @second(i32 %0, ...) {
  %2 = alloca [3 x ptr], align 8
  call void @llvm.va_start.p0(ptr %2)
  %3 = va_arg ptr %2, i32
  ret i32 %3
}

declare void @llvm.va_start.p0(ptr)

define i32 @variadic() {
  %1 = sext i8 -3 to i32
  %2 = call i32 (i32, ...) @second(i32 1, i32 %1)
  ret i32 %2
}

declare ptr @__cxa_allocate_exception(i64) #1

declare void @__cxa_throw(ptr, ptr, ptr)

declare ptr @__cxa_begin_catch(ptr)

declare i32 @__gxx_personality_v0()

@_ZTIi = external global ptr

define void @thrower() personality ptr @__gxx_personality_v0 {
  %1 = call ptr @__cxa_allocate_exception(i64 4)
  invoke void @__cxa_throw(ptr %1, ptr @_ZTIi, ptr null) to label %3 unwind label %cleanup

cleanup:
  %2 = landingpad { ptr, i32 } cleanup
  store i32 77, ptr %1, align 4
  resume { ptr, i32 } %2

3:
  unreachable
}

define i32 @exceptions() personality ptr @__gxx_personality_v0 {
  invoke void @thrower() to label %normal unwind label %pad

normal:
  unreachable

pad:
  %1 = landingpad { ptr, i32 } catch ptr @_ZTIi
  %2 = extractvalue { ptr, i32 } %1, 0
  %3 = call ptr @__cxa_begin_catch(ptr %2)
  %4 = load i32, ptr %3, align 4
  ret i32 %4
}

define i32 @main() {
  %1 = call i32 @chosen()
  %2 = icmp eq i32 %1, 1312
  br i1 %2, label %next, label %exit

exit:
  %status = phi i32 [ 1, %0 ], [ 2, %next ], [ 3, %next.1 ], [ 4, %next.2 ], [ 5, %next.3 ], [ 6, %next.4 ], [ 0, %next.5 ]
  ret i32 %status

next:
  %3 = call i32 @memory()
  %4 = icmp eq i32 %3, 14
  br i1 %4, label %next.1, label %exit

next.1:
  %5 = call i32 @values()
  %6 = icmp eq i32 %5, 23
  br i1 %6, label %next.2, label %exit

next.2:
  %7 = call fastcc i32 @forwarder()
  %8 = icmp eq i32 %7, 12
  br i1 %8, label %next.3, label %exit

next.3:
  %9 = call i32 @variadic()
  %10 = icmp eq i32 %9, -3
  br i1 %10, label %next.4, label %exit

next.4:
  %11 = call i32 @exceptions()
  %12 = icmp eq i32 %11, 77
  br i1 %12, label %next.5, label %exit

next.5:
  br label %exit
}

attributes #0 = { strictfp }
attributes #1 = { nounwind }

!llvm.ident = !{!2}
!llvm.module.flags = !{!3}

!0 = !{!4, !4, i64 0}
!1 = !{!5}
!2 = !{!"a front end"}
!3 = !{i32 2, !"wchar_size", i32 4}
!4 = !{!"int", !6, i64 0}
!5 = distinct !{!5, !7}
!6 = !{!"root"}
!7 = !{!"domain"}
