; A latch that a branch skips to goes before its header. A rare loop is not aligned.
; flags: -mtriple=x86_64

define void @raise(ptr %p, i64 %count, i32 %least) nounwind {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i32, ptr %p, i64 %i
  %old = load i32, ptr %at
  %is_low = icmp slt i32 %old, %least
  br i1 %is_low, label %change, label %latch
change:
  store i32 %least, ptr %at
  br label %latch
latch:
  %next = add i64 %i, 1
  %is_done = icmp eq i64 %next, %count
  br i1 %is_done, label %exit, label %loop
exit:
  ret void
}

define void @rare(ptr %p, i1 %is_wanted) nounwind {
entry:
  br i1 %is_wanted, label %loop, label %exit, !prof !{!"branch_weights", i32 1, i32 2000}
loop:
  %is_set = load volatile i1, ptr %p
  br i1 %is_set, label %exit, label %loop
exit:
  ret void
}

; ---- expected output ----
;
;     .section    ".note.GNU-stack","",@progbits
;
;     .section    .text,"ax",@progbits
;     .p2align    4
;     .globl    raise
;     .type    raise,@function
; raise:
;     xorl    %eax, %eax
;     jmp    .LBB0_1
;     .p2align    4
; .LBB0_3:
;     incq    %rax
;     cmpq    %rsi, %rax
;     je    .LBB0_4
; .LBB0_1:
;     cmpl    %edx, (%rdi,%rax,4)
;     jge    .LBB0_3
;     movl    %edx, (%rdi,%rax,4)
;     jmp    .LBB0_3
; .LBB0_4:
;     retq
;     .size    raise, .-raise
;
;     .p2align    4
;     .globl    rare
;     .type    rare,@function
; rare:
;     testb    $1, %sil
;     jne    .LBB1_1
; .LBB1_2:
;     retq
; .LBB1_1:
;     movzbl    (%rdi), %eax
;     testb    $1, %al
;     jne    .LBB1_2
;     jmp    .LBB1_1
;     .size    rare, .-rare
;     .ident    "seldag 0.1.0"
