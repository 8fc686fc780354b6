; Code that ends in a call is called in its place, and other code through t0. A function that is
; not `minsize`, or that lies in a section of its own, keeps its code.
; flags: -mtriple=riscv32 -mattr=+c,+relax -stop-after=outline

declare void @report(i32, i32, i32)

define void @first(ptr %p, i32 %x) minsize nounwind {
  %a = xor i32 %x, 1000
  %b = or i32 %a, 500
  %c = and i32 %b, 2000
  %d = add i32 %c, 300
  store i32 %d, ptr %p
  ret void
}

define i32 @second(ptr %p, i32 %x) minsize nounwind {
  %a = xor i32 %x, 1000
  %b = or i32 %a, 500
  %c = and i32 %b, 2000
  %d = add i32 %c, 300
  store i32 %d, ptr %p
  call void @report(i32 100, i32 200, i32 300)
  call void @report(i32 100, i32 200, i32 300)
  ret i32 1
}

define void @fast() nounwind {
  call void @report(i32 100, i32 200, i32 300)
  ret void
}

define void @apart() minsize nounwind section ".ramfunc" {
  call void @report(i32 100, i32 200, i32 300)
  ret void
}

; ---- expected output ----
; # first
; bb0:
;     a1 = CALL_OUTLINED @OUTLINED_FUNCTION_0, a0, a1
;     RET
;
; # second
; bb0:
;     sp = addi sp, -16
;     sw ra, sp, 12  ; 4 bytes at Private(0)-4, align 4
;     a1 = CALL_OUTLINED @OUTLINED_FUNCTION_0, a0, a1
;     a0, a1, a2 = CALL @OUTLINED_FUNCTION_1, a0, a1, a2
;     a0, a1, a2 = CALL @OUTLINED_FUNCTION_1, a0, a1, a2
;     a0 = LI 1
;     ra = lw sp, 12  ; 4 bytes at Private(0)-4, align 4
;     sp = addi sp, 16
;     RET a0
;
; # fast
; bb0:
;     sp = addi sp, -16
;     sw ra, sp, 12  ; 4 bytes at Private(0)-4, align 4
;     a0 = LI 100
;     a1 = LI 200
;     a2 = LI 300
;     CALL @report, a0, a1, a2
;     ra = lw sp, 12  ; 4 bytes at Private(0)-4, align 4
;     sp = addi sp, 16
;     RET
;
; # apart
; bb0:
;     sp = addi sp, -16
;     sw ra, sp, 12  ; 4 bytes at Private(0)-4, align 4
;     a0 = LI 100
;     a1 = LI 200
;     a2 = LI 300
;     CALL @report, a0, a1, a2
;     ra = lw sp, 12  ; 4 bytes at Private(0)-4, align 4
;     sp = addi sp, 16
;     RET
;
; # OUTLINED_FUNCTION_0
; bb0:
;     a1 = xori a1, 1000
;     a1 = ori a1, 500
;     a1 = andi a1, 2000
;     a1 = addi a1, 300
;     sw a1, a0, 0
;     RETURN_FROM_OUTLINED
;
; # OUTLINED_FUNCTION_1
; bb0:
;     a0 = LI 100
;     a1 = LI 200
;     a2 = LI 300
;     TAIL @report, a0, a1, a2
