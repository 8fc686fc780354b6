; Fields beyond the reach of an offset share one base, made before the branch.
; flags: -mtriple=riscv32 -stop-after=dce

define i32 @fields(ptr %p, i1 zeroext %c) {
  %far = getelementptr i8, ptr %p, i32 4104
  %near = getelementptr i8, ptr %p, i32 3000
  br i1 %c, label %reads, label %writes
reads:
  %x = load i32, ptr %far
  %y = load i32, ptr %near
  %sum = add i32 %x, %y
  ret i32 %sum
writes:
  %next = getelementptr i8, ptr %p, i32 4108
  store i32 0, ptr %next
  store i32 0, ptr %near
  ret i32 0
}

; ---- expected output ----
; # fields
; bb0:  ; to bb1 (50%), bb2 (50%)
;     %1:integer = COPY a0
;     %11:integer = COPY a1
;     %8:integer = addi %1, 2047
;     %12:integer = LI 4096
;     %10:integer = add %1, %12
;     bne %11, 0, bb1
;     J bb2
; bb1:
;     %6:integer = lw %10, 8  ; 4 bytes at Parameter through Pointer(0)+4104, align 4
;     %7:integer = lw %8, 953  ; 4 bytes at Parameter through Pointer(0)+3000, align 4
;     %5:integer = add %6, %7
;     a0 = COPY %5
;     RET a0
; bb2:
;     sw 0, %10, 12  ; 4 bytes at Parameter through Pointer(0)+4108, align 4
;     sw 0, %8, 953  ; 4 bytes at Parameter through Pointer(0)+3000, align 4
;     %0:integer = LI 0
;     a0 = COPY %0
;     RET a0
