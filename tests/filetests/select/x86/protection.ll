; Under CET, each place that an indirect branch may reach starts with `endbr64`.
; flags: -mtriple=x86_64

declare i32 @setjmp(ptr) returns_twice

define i32 @landings(ptr %buffer, ptr %to) nounwind {
  %result = call i32 @setjmp(ptr %buffer) returns_twice
  store ptr blockaddress(@landings, %taken), ptr %buffer
  indirectbr ptr %to, [label %taken, label %other]
taken:
  ret i32 %result
other:
  store ptr blockaddress(@landings, %other), ptr %to
  ret i32 1
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
!1 = !{i32 8, !"cf-protection-return", i32 1}

; ---- expected output ----
;
;     .section    ".note.GNU-stack","",@progbits
;
;     .section    .text,"ax",@progbits
;     .p2align    4
;     .globl    landings
;     .type    landings,@function
; landings:
;     endbr64
;     pushq    %rbx
;     pushq    %rbp
;     pushq    %rax
;     movq    %rdi, %rbp
;     movq    %rsi, %rbx
;     callq    setjmp
;     endbr64
;     movl    $.LBA1_0, %ecx
;     movq    %rcx, (%rbp)
;     jmpq    *%rbx
; .LBB1_1:
; .LBA1_0:
;     endbr64
;     popq    %rcx
;     popq    %rbp
;     popq    %rbx
;     retq
; .LBB1_2:
; .LBA1_1:
;     endbr64
;     movl    $.LBA1_1, %eax
;     movq    %rax, (%rbx)
;     movl    $1, %eax
;     popq    %rcx
;     popq    %rbp
;     popq    %rbx
;     retq
;     .size    landings, .-landings
;     .ident    "seldag 0.1.0"
;
;     .section    .note.gnu.property,"a",@note
;     .p2align    3
;     .ascii    "\004\000\000\000\020\000\000\000\005\000\000\000GNU\000\002\000\000\300\004\000\000\000\003\000\000\000\000\000\000\000"
