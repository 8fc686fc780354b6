; The linker may shorten all but an address that has an index added between its parts.
; flags: -mtriple=riscv32 -mattr=+c,+relax -stop-after=emit

@own = thread_local global i32 0
@bytes = dso_local global [100 x i8] zeroinitializer

define ptr @thread_local() nounwind {
  ret ptr @own
}

define i8 @indexed(i32 %index) nounwind {
  %address = getelementptr i8, ptr @bytes, i32 %index
  %byte = load i8, ptr %address
  store i8 0, ptr @bytes
  ret i8 %byte
}

; ---- expected output ----
; # thread_local
;     .option    relax
;     .option    push
;     lui    a0, %tprel_hi(own)
;     add    a0, a0, tp, %tprel_add(own)
;     addi    a0, a0, %tprel_lo(own)
;     ret
;     .option    pop
;
; # indexed
;     .option    relax
;     .option    push
;     .option    norelax
;     lui    a1, %hi(bytes)
;     add    a0, a0, a1
;     lbu    a0, %lo(bytes)(a0)
;     .option    relax
;     lui    a1, %hi(bytes)
;     sb    zero, %lo(bytes)(a1)
;     ret
;     .option    pop
