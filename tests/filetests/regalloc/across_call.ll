; A value that lives across a call takes a callee-saved register.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=regalloc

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
;     s0 = addi a0, 0
;     CALL @callee
;     a0 = addi s0, 0
;     RET a0
