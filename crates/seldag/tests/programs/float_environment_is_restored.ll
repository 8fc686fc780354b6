; The environment holds the rounding mode and the flags. The modes leave the flags as they are.
; only: hexagon riscv64
@third = global float 3.0

define i32 @state() noinline strictfp {
  %mode = call i32 @llvm.get.rounding()
  %flags = call i32 @fetestexcept(i32 -1) strictfp
  %is.raised = icmp ne i32 %flags, 0
  %raised = select i1 %is.raised, i32 8, i32 0
  %state = or i32 %mode, %raised
  ret i32 %state
}

define i32 @then(i32 %trace) noinline strictfp {
  %state = call i32 @state() strictfp
  %shifted = shl i32 %trace, 4
  %longer = or i32 %shifted, %state
  ret i32 %longer
}

define i32 @main() strictfp {
  call void @llvm.set.rounding(i32 2)
  %three = load volatile float, ptr @third
  call float @llvm.experimental.constrained.fadd(float 0x4630000000000000, float %three, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %environment = call i32 @llvm.get.fpenv.i32()
  %modes = call i32 @llvm.get.fpmode.i32()
  call void @llvm.reset.fpmode()
  %a = call i32 @then(i32 0) strictfp
  call void @llvm.reset.fpenv()
  %b = call i32 @then(i32 %a) strictfp
  call void @llvm.set.fpmode.i32(i32 %modes)
  %c = call i32 @then(i32 %b) strictfp
  call void @llvm.reset.fpenv()
  call void @llvm.set.fpenv.i32(i32 %environment)
  %d = call i32 @then(i32 %c) strictfp
  %is.wrong = icmp ne i32 %d, u0x912A
  %status = zext i1 %is.wrong to i32
  ret i32 %status
}

declare i32 @fetestexcept(i32)
