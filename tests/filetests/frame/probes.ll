; A frame larger than the guard region is touched on the way down.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=frame

declare void @use(ptr)

define void @large() nounwind "probe-stack"="inline-asm" {
  %room = alloca [10000 x i8]
  call void @use(ptr %room)
  ret void
}

; ---- expected output ----
; # large
; slot0: Local, 10000 bytes, align 16
; bb0:  ; to bb2 (100%)
;     sp = addi sp, -16
;     sw ra, sp, 12  ; 4 bytes at Private(1)-4, align 4
;     t1 = LI -8192
;     t1 = add sp, t1
;     J bb2
; bb1:
;     sp = addi sp, -1808
;     a0 = addi sp, 0
;     CALL @use, a0
;     ra = LI 10000
;     sp = add sp, ra
;     ra = lw sp, 12  ; 4 bytes at Private(1)-4, align 4
;     sp = addi sp, 16
;     RET
; bb2:  ; to bb2 (50%), bb1 (50%)
;     sp = addi sp, -2048
;     sw 0, sp, 0
;     bne sp, t1, bb2
;     J bb1
