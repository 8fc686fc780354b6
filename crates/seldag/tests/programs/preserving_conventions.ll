; A preserve_most or preserve_all function keeps the argument registers and most temporaries, but not its result's.
; only: riscv
define void @spoil() noinline {
  call void asm sideeffect "li t0, 0; li a1, 0; li a2, 0; li a3, 0; li a4, 0; li a5, 0; li a6, 0; li a7, 0; li t4, 0; li t5, 0; li t6, 0", "~{t0},~{a1},~{a2},~{a3},~{a4},~{a5},~{a6},~{a7},~{t4},~{t5},~{t6}"()
  ret void
}

define preserve_mostcc i32 @most(i32 %x) noinline {
  %is_positive = icmp sgt i32 %x, 0
  br i1 %is_positive, label %call, label %done
call:
  call void @spoil()
  br label %done
done:
  %result = add i32 %x, 100
  ret i32 %result
}

define preserve_allcc void @all() noinline {
  tail call void @spoil()
  ret void
}

define i32 @main() {
  %sum = call i32 asm sideeffect "li t0, 1; li a1, 1; li a2, 1; li a3, 1; li a4, 1; li a5, 1; li a6, 1; li a7, 1; li t4, 1; li t5, 1; li t6, 1; call most; call all; add a0, a0, t0; add a0, a0, a1; add a0, a0, a2; add a0, a0, a3; add a0, a0, a4; add a0, a0, a5; add a0, a0, a6; add a0, a0, a7; add a0, a0, t4; add a0, a0, t5; add a0, a0, t6", "={a0},0,~{t0},~{a1},~{a2},~{a3},~{a4},~{a5},~{a6},~{a7},~{t4},~{t5},~{t6},~{ra},~{t1},~{t2},~{t3},~{memory}"(i32 1)
  %more = call preserve_mostcc i32 @most(i32 %sum)
  call preserve_allcc void @all()
  %status = xor i32 %more, 212
  ret i32 %status
}
