; Constrained operations keep their place among changes of the rounding mode; and the counters can be read.
; only: hexagon riscv64
target triple = "hexagon-unknown-linux-musl"

define i32 @both_ways(float %a, float %b) noinline strictfp {
  call void @llvm.set.rounding(i32 2)
  %up = call float @llvm.experimental.constrained.fadd(float %a, float %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %mode = call i32 @llvm.get.rounding()
  call void @llvm.set.rounding(i32 3)
  %down = call float @llvm.experimental.constrained.fadd(float %a, float %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @llvm.set.rounding(i32 1)
  %differ = call i1 @llvm.experimental.constrained.fcmp(float %up, float %down, metadata !"ogt", metadata !"fpexcept.strict")
  %result = select i1 %differ, i32 %mode, i32 0
  ret i32 %result
}

define i32 @odd_types(<2 x half> %a, fp128 %b) noinline strictfp {
  %product = call <2 x half> @llvm.experimental.constrained.fmul(<2 x half> %a, <2 x half> %a, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %lane = extractelement <2 x half> %product, i32 1
  %wide = call fp128 @llvm.experimental.constrained.fpext(half %lane, metadata !"fpexcept.strict")
  %sum = call fp128 @llvm.experimental.constrained.fadd(fp128 %wide, fp128 %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %whole = call fp128 @llvm.experimental.constrained.ceil(fp128 %sum, metadata !"fpexcept.strict")
  %result = call i32 @llvm.experimental.constrained.fptosi(fp128 %whole, metadata !"fpexcept.strict")
  ret i32 %result
}

define i32 @main() {
  %before = call i64 @llvm.readcyclecounter()
  call void @llvm.prefetch.p0(ptr @main, i32 0, i32 3, i32 1)
  %mode = call i32 @both_ways(float 1.0, float 0x3E10000000000000)
  %now = call i32 @llvm.get.rounding()
  %eight = call i32 @odd_types(<2 x half> <half 1.0, half 2.5>, fp128 0xL00000000000000003FFF000000000000)
  %after = call i64 @llvm.readcyclecounter()
  %ran.back = icmp ult i64 %after, %before
  %a = xor i32 %mode, 2
  %b = xor i32 %now, 1
  %c = xor i32 %eight, 8
  %d = zext i1 %ran.back to i32
  %ab = or i32 %a, %b
  %cd = or i32 %c, %d
  %status = or i32 %ab, %cd
  ret i32 %status
}
