; The caller's t0 is live in an interrupt handler that does not save it, so only the plain functions
; share their code.
; flags: -mtriple=riscv32 -mattr=+c,+relax -stop-after=outline

@word = global i32 0

define void @first() minsize nounwind {
  %x = load volatile i32, ptr @word
  %a = xor i32 %x, 1000
  %b = or i32 %a, 500
  store volatile i32 %b, ptr @word
  ret void
}

define void @second() minsize nounwind {
  %x = load volatile i32, ptr @word
  %a = xor i32 %x, 1000
  %b = or i32 %a, 500
  store volatile i32 %b, ptr @word
  ret void
}

define void @handler() minsize nounwind "interrupt"="machine" {
  %x = load volatile i32, ptr @word
  %a = xor i32 %x, 1000
  %b = or i32 %a, 500
  store volatile i32 %b, ptr @word
  ret void
}

; ---- expected output ----
; # first
; bb0:
;     a0, a1 = CALL_OUTLINED @OUTLINED_FUNCTION_0
;     RET
;
; # second
; bb0:
;     a0, a1 = CALL_OUTLINED @OUTLINED_FUNCTION_0
;     RET
;
; # handler
; bb0:
;     sp = addi sp, -16
;     sw a0, sp, 12  ; 4 bytes at Private(0)-4, align 4
;     sw a1, sp, 8  ; 4 bytes at Private(0)-8, align 4
;     a0 = lui @word
;     a1 = lw a0, @word  ; volatile 4 bytes at Global(0)+0, align 4
;     a1 = xori a1, 1000
;     a1 = ori a1, 500
;     sw a1, a0, @word  ; volatile 4 bytes at Global(0)+0, align 4
;     a0 = lw sp, 12  ; 4 bytes at Private(0)-4, align 4
;     a1 = lw sp, 8  ; 4 bytes at Private(0)-8, align 4
;     sp = addi sp, 16
;     mret
;
; # OUTLINED_FUNCTION_0
; bb0:
;     a0 = lui @word
;     a1 = lw a0, @word
;     a1 = xori a1, 1000
;     a1 = ori a1, 500
;     sw a1, a0, @word
;     RETURN_FROM_OUTLINED
