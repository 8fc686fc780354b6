; The library saves and restores the registers, but a tail call restores them itself.
; flags: -mtriple=riscv32 -mattr=+c,+save-restore -stop-after=emit

declare i32 @use(i32)

define i32 @exits(i32 %x) nounwind {
  %first = call i32 @use(i32 1)
  %is_done = icmp eq i32 %first, 0
  br i1 %is_done, label %done, label %more
done:
  ret i32 %x
more:
  %second = tail call i32 @use(i32 %x)
  ret i32 %second
}

; ---- expected output ----
; # exits
;     .option    push
;     .option    norelax
;     call    t0, __riscv_save_1
;     mv    s0, a0
;     li    a0, 1
;     call    use
;     beqz    a0, .LBB1_1
;     mv    a0, s0
;     lw    ra, 12(sp)
;     lw    s0, 8(sp)
;     addi    sp, sp, 16
;     tail    use
; .LBB1_1:
;     mv    a0, s0
;     tail    __riscv_restore_1
;     .option    pop
