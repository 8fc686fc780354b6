; Frames: the red zone, probes, realignment, the save area, and a call that bypasses the PLT.
; flags: -mtriple=x86_64 -relocation-model=pic

declare void @use(ptr) nonlazybind
declare i32 @printf(ptr, ...)

define void @leaf() nounwind {
  %bytes = alloca [200 x i8]
  store volatile i8 1, ptr %bytes
  ret void
}

define void @probed() nounwind "probe-stack"="inline-asm" {
  %bytes = alloca [20000 x i8]
  call void @use(ptr %bytes)
  ret void
}

define void @realigned(ptr sret(i64) %result) nounwind {
  %bytes = alloca i8, align 64
  call i32 (ptr, ...) @printf(ptr %bytes, double 0.0)
  ret void
}

define void @without_vectors(ptr %to, ptr %from) nounwind noimplicitfloat {
  call void @llvm.memcpy(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}

define void @variadic(i64, i64, i64, i64, i64, ...) nounwind {
  %list = alloca [3 x i64]
  call void @llvm.va_start(ptr %list)
  call void @use(ptr %list)
  ret void
}

; ---- expected output ----
;
;     .section    ".note.GNU-stack","",@progbits
;
;     .section    .text,"ax",@progbits
;     .p2align    4
;     .globl    leaf
;     .type    leaf,@function
; leaf:
;     subq    $72, %rsp
;     movb    $1, -128(%rsp)
;     addq    $72, %rsp
;     retq
;     .size    leaf, .-leaf
;
;     .p2align    4
;     .globl    probed
;     .type    probed,@function
; probed:
;     leaq    -18432(%rsp), %r11
;     .p2align    4
; .LBB3_2:
;     subq    $2048, %rsp
;     movq    $0, (%rsp)
;     cmpq    %r11, %rsp
;     jne    .LBB3_2
;     leaq    -1576(%r11), %rsp
;     leaq    (%rsp), %rdi
;     callq    *use@GOTPCREL(%rip)
;     addq    $20008, %rsp
;     retq
;     .size    probed, .-probed
;
;     .p2align    4
;     .globl    realigned
;     .type    realigned,@function
; realigned:
;     pushq    %rbp
;     movq    %rsp, %rbp
;     pushq    %rbx
;     pushq    %rax
;     andq    $-64, %rsp
;     movq    %rdi, %rbx
;     leaq    (%rsp), %rdi
;     xorps    %xmm0, %xmm0
;     movl    $1, %eax
;     callq    printf@PLT
;     movq    %rbx, %rax
;     leaq    -8(%rbp), %rsp
;     popq    %rbx
;     popq    %rbp
;     retq
;     .size    realigned, .-realigned
;
;     .p2align    4
;     .globl    without_vectors
;     .type    without_vectors,@function
; without_vectors:
;     movq    (%rsi), %rax
;     movq    8(%rsi), %rcx
;     movq    %rax, (%rdi)
;     movq    %rcx, 8(%rdi)
;     retq
;     .size    without_vectors, .-without_vectors
;
;     .p2align    4
;     .globl    variadic
;     .type    variadic,@function
; variadic:
;     subq    $216, %rsp
;     movq    %r9, 72(%rsp)
;     movups    %xmm0, 80(%rsp)
;     movups    %xmm1, 96(%rsp)
;     movups    %xmm2, 112(%rsp)
;     movups    %xmm3, 128(%rsp)
;     movups    %xmm4, 144(%rsp)
;     movups    %xmm5, 160(%rsp)
;     movups    %xmm6, 176(%rsp)
;     movups    %xmm7, 192(%rsp)
;     movl    $40, (%rsp)
;     movl    $48, 4(%rsp)
;     leaq    224(%rsp), %rax
;     movq    %rax, 8(%rsp)
;     leaq    32(%rsp), %rax
;     movq    %rax, 16(%rsp)
;     leaq    (%rsp), %rdi
;     callq    *use@GOTPCREL(%rip)
;     addq    $216, %rsp
;     retq
;     .size    variadic, .-variadic
;     .ident    "seldag 0.1.0"
