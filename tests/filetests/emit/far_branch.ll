; A branch that cannot reach skips a jump on the opposite condition.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=emit

define void @far(i32 %x) nounwind {
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %done, label %long
long:
  call void asm sideeffect ".space 5000", ""()
  br label %done
done:
  call void asm sideeffect "nop", ""()
  ret void
}

; ---- expected output ----
; # far
;     .option    push
;     .option    norelax
;     .option    norvc
;     bnez    a0, .LBB0_23
;     j    .LBB0_1
; .LBB0_23:
;     # inline assembly
;     .option    push
;     .space 5000
;     .option    pop
; .LBB0_1:
;     # inline assembly
;     .option    push
;     nop
;     .option    pop
;     ret
;     .option    pop
