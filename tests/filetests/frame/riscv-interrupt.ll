; A handler saves what it changes, and with floats their status too.
; flags: -mtriple=riscv32 -mattr=+f -stop-after=emit

@total = dso_local global float 0.0

define void @handler() nounwind "interrupt"="supervisor" {
  %old = load float, ptr @total
  %new = fadd float %old, %old
  store float %new, ptr @total
  ret void
}

; ---- expected output ----
; # handler
;     .option    push
;     .option    norelax
;     .option    norvc
;     addi    sp, sp, -32
;     sw    ra, 28(sp)
;     sw    a0, 24(sp)
;     fsw    fa4, 20(sp)
;     fsw    fa5, 16(sp)
;     csrr    ra, 3
;     sw    ra, 0(sp)
;     lui    a0, %hi(total)
;     flw    fa5, %lo(total)(a0)
;     fadd.s    fa4, fa5, fa5
;     fsw    fa4, %lo(total)(a0)
;     lw    ra, 0(sp)
;     fscsr    ra, ra
;     lw    ra, 28(sp)
;     lw    a0, 24(sp)
;     flw    fa4, 20(sp)
;     flw    fa5, 16(sp)
;     addi    sp, sp, 32
;     sret
;     .option    pop
