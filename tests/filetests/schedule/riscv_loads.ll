; On RISC-V both loads start before either is used, and a pointer steps after its last use.
; flags: -mtriple=riscv32 -stop-after=schedule

define void @scale(ptr noalias %to, ptr noalias %from, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %from, %entry ], [ %p.next, %loop ]
  %q = phi ptr [ %to, %entry ], [ %q.next, %loop ]
  %p.next = getelementptr i8, ptr %p, i32 8
  %q.next = getelementptr i8, ptr %q, i32 4
  %x = load i32, ptr %p
  %x1 = shl i32 %x, 1
  %second = getelementptr i8, ptr %p, i32 4
  %y = load i32, ptr %second
  %z = xor i32 %x1, %y
  store i32 %z, ptr %q
  %more = icmp ne ptr %p.next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected output ----
; # scale
; bb0:  ; to bb1 (100%)
;     %11:integer = COPY a0
;     %12:integer = COPY a1
;     %0:integer = COPY a2
;     J bb1
; bb1:  ; to bb1 (94%), bb2 (6%)
;     %4:integer = PHI %3, bb1, %11, bb0
;     %8:integer = PHI %1, bb1, %12, bb0
;     %9:integer = lw %8, 0  ; 4 bytes at Restricted(1) through Pointer(23)+0, align 4
;     %7:integer = lw %8, 4  ; 4 bytes at Restricted(1) through Pointer(23)+4, align 4
;     %6:integer = slli %9, 1
;     %1:integer = addi %8, 8
;     %5:integer = xor %6, %7
;     sw %5, %4, 0  ; 4 bytes at Restricted(0) through Pointer(24)+0, align 4
;     %3:integer = addi %4, 4
;     bne %1, %0, bb1
;     J bb2
; bb2:
;     RET
