; Ten instructions, for measuring the JIT's latency: `cargo xtask bench --jit`.
define i32 @main(i32 %count, ptr %values) {
entry:
  %first = load i32, ptr %values
  %scaled = mul i32 %first, 3
  %sum = add i32 %scaled, %count
  %is_small = icmp slt i32 %sum, 100
  br i1 %is_small, label %small, label %done
small:
  %shifted = shl i32 %sum, 2
  %mixed = xor i32 %shifted, %first
  br label %done
done:
  %result = phi i32 [ %sum, %entry ], [ %mixed, %small ]
  ret i32 %result
}
