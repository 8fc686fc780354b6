; Without the combiner, a branch still takes its compare, and a load still counts as extended.
; flags: -mtriple=x86_64 -O0 -stop-after=select

define i64 @f(ptr %p) {
  %byte = load i8, ptr %p
  %word = zext i8 %byte to i32
  store i32 %word, ptr %p
  %is_small = icmp ult i32 %word, 9
  br i1 %is_small, label %small, label %large
small:
  %index = load i32, ptr %p
  %long = zext i32 %index to i64
  ret i64 %long
large:
  ret i64 0
}

; ---- expected output ----
; # f
; slot0: Local, 8 bytes, align 8
; bb0:  ; to bb1 (50%), bb2 (50%)
;     %3:general = COPY rdi
;     MOV64_MR slot0, 0, 0, 1, %3  ; volatile 8 bytes at Unknown, align 8
;     %5:general = MOVZXB32_RM %3, 0, 0, 1  ; 1 bytes at Unknown, align 1
;     %4:general = COPY %5
;     MOV32_MR %3, 0, 0, 1, %4  ; 4 bytes at Unknown, align 4
;     BRANCH_IF CMP32_RI, below, %4, 9, bb1
;     JMP bb2
; bb1:
;     %2:general = MOV32_RM %3, 0, 0, 1  ; 4 bytes at Unknown, align 4
;     %1:general = COPY %2
;     rax = COPY %1
;     RET rax
; bb2:
;     %0:general = MOV32_RI 0
;     rax = COPY %0
;     RET rax
