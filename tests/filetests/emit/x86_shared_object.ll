; One search serves all local-dynamic variables. With `RtLibUseGOT`, no call goes through the PLT.
; flags: -mtriple=x86_64 -relocation-model=pic

@first = internal thread_local global i32 0
@second = internal thread_local global [2 x i32] zeroinitializer
@other = external thread_local global i32

define double @f(double %a, double %b) nounwind {
  %value = load i32, ptr @first
  store i32 %value, ptr getelementptr (i8, ptr @second, i64 4)
  store i32 %value, ptr @other
  %rest = frem double %a, %b
  ret double %rest
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"RtLibUseGOT", i32 1}

; ---- expected output ----
;
;     .section    ".note.GNU-stack","",@progbits
;
;     .section    .tbss,"awT",@nobits
;     .p2align    2
;     .type    first,@tls_object
; first:
;     .space    4
;     .size    first, 4
;
;     .p2align    2
;     .type    second,@tls_object
; second:
;     .space    8
;     .size    second, 8
;
;     .section    .text,"ax",@progbits
;     .p2align    4
;     .globl    f
;     .type    f,@function
; f:
;     pushq    %rbx
;     subq    $32, %rsp
;     movups    %xmm0, (%rsp)
;     movups    %xmm1, 16(%rsp)
;     leaq    first@TLSLD(%rip), %rdi
;     callq    *__tls_get_addr@GOTPCREL(%rip)
;     movl    first@DTPOFF(%rax), %ebx
;     movl    %ebx, second@DTPOFF+4(%rax)
;     .byte    0x66
;     leaq    other@TLSGD(%rip), %rdi
;     .byte    0x66
;     .byte    0x48
;     callq    *__tls_get_addr@GOTPCREL(%rip)
;     movl    %ebx, (%rax)
;     movups    (%rsp), %xmm0
;     movups    16(%rsp), %xmm1
;     callq    *fmod@GOTPCREL(%rip)
;     addq    $32, %rsp
;     popq    %rbx
;     retq
;     .size    f, .-f
;     .ident    "seldag 0.1.0"
