; RISC-V merges stores of zero, as far as they are aligned and fit a register.
; flags: -mtriple=riscv32 -stop-after=merge-accesses

define void @clear(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i32 1
  %p2 = getelementptr i8, ptr %p, i32 2
  %p4 = getelementptr i8, ptr %p, i32 4
  %p9 = getelementptr i8, ptr %p, i32 9
  %p10 = getelementptr i8, ptr %p, i32 10
  store i8 0, ptr %p, align 8
  store i8 0, ptr %p1
  store i16 0, ptr %p2
  store i32 0, ptr %p4
  store i8 0, ptr %p9
  store i8 0, ptr %p10
  ret void
}

; ---- expected output ----
; # clear
; bb0:
;     %0:integer = COPY a0
;     sw 0, %0, 0  ; 4 bytes at Parameter through Pointer(0)+0, align 8
;     sw 0, %0, 4  ; 4 bytes at Parameter through Pointer(0)+4, align 4
;     sb 0, %0, 9  ; 1 bytes at Parameter through Pointer(0)+9, align 1
;     sb 0, %0, 10  ; 1 bytes at Parameter through Pointer(0)+10, align 1
;     RET
