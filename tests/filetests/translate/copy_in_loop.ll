; A copy that takes more than eight vectors is straight code in a loop, and a call outside.
; flags: -mtriple=x86_64 -mattr=+avx

define void @copy(ptr %to, ptr %from, i64 %count) nounwind {
entry:
  br label %loop
loop:
  %left = phi i64 [ %count, %entry ], [ %next, %loop ]
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 288, i1 false)
  %next = add i64 %left, -1
  %is_done = icmp eq i64 %next, 0
  br i1 %is_done, label %exit, label %loop
exit:
  call void @llvm.memcpy.p0.p0.i64(ptr %from, ptr %to, i64 288, i1 false)
  ret void
}

; ---- expected output ----
;
;     .section    ".note.GNU-stack","",@progbits
;
;     .section    .text,"ax",@progbits
;     .p2align    4
;     .globl    copy
;     .type    copy,@function
; copy:
;     movq    %rdi, %rax
;     .p2align    4
; .LBB0_1:
;     vmovups    (%rsi), %ymm0
;     vmovups    32(%rsi), %ymm1
;     vmovups    64(%rsi), %ymm2
;     vmovups    96(%rsi), %ymm3
;     vmovups    128(%rsi), %ymm4
;     vmovups    160(%rsi), %ymm5
;     vmovups    192(%rsi), %ymm6
;     vmovups    224(%rsi), %ymm7
;     vmovups    %ymm0, (%rax)
;     vmovups    %ymm1, 32(%rax)
;     vmovups    %ymm2, 64(%rax)
;     vmovups    %ymm3, 96(%rax)
;     vmovups    %ymm4, 128(%rax)
;     vmovups    %ymm5, 160(%rax)
;     vmovups    %ymm6, 192(%rax)
;     vmovups    %ymm7, 224(%rax)
;     vmovups    256(%rsi), %ymm0
;     vmovups    %ymm0, 256(%rax)
;     decq    %rdx
;     jne    .LBB0_1
;     pushq    %rax
;     movq    %rsi, %rdi
;     movq    %rax, %rsi
;     movl    $288, %edx
;     vzeroupper
;     callq    memcpy
;     popq    %rcx
;     retq
;     .size    copy, .-copy
;     .ident    "seldag 0.1.0"
