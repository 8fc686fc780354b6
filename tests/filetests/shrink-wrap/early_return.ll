; The early way out has no frame.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=shrink-wrap

declare void @callee()

define i32 @across_call(i32 %x) nounwind {
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %early, label %work
early:
  ret i32 0
work:
  call void @callee()
  ret i32 %x
}

; ---- expected output ----
; # across_call
; bb0:  ; to bb1 (38%), bb2 (62%)
;     beq a0, 0, bb1
;     J bb2
; bb1:
;     a0 = LI 0
;     RET a0
; bb2:
;     sp = addi sp, -16
;     sw ra, sp, 12  ; 4 bytes at Private(0)-4, align 4
;     sw s0, sp, 8  ; 4 bytes at Private(0)-8, align 4
;     s0 = addi a0, 0
;     CALL @callee
;     a0 = addi s0, 0
;     ra = lw sp, 12  ; 4 bytes at Private(0)-4, align 4
;     s0 = lw sp, 8  ; 4 bytes at Private(0)-8, align 4
;     sp = addi sp, 16
;     RET a0
