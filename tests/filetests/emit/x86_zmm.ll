; A vector of 512 bits is one `zmm` register only on its way into a function or out of it.
; flags: -mtriple=x86_64 -mcpu=x86-64-v4

define <16 x i32> @f(<4 x i32> %skipped, <16 x i32> %a, ptr %callee) nounwind {
  %sum = add <16 x i32> %a, %a
  %result = call <16 x i32> %callee(<16 x i32> %sum)
  %twice = add <16 x i32> %result, %result
  ret <16 x i32> %twice
}

; ---- expected output ----
;
;     .section    ".note.GNU-stack","",@progbits
;
;     .section    .text,"ax",@progbits
;     .p2align    4
;     .globl    f
;     .type    f,@function
; f:
;     vextracti64x4    $1, %zmm1, %ymm9
;     pushq    %rax
;     vpaddd    %ymm1, %ymm1, %ymm0
;     vpaddd    %ymm9, %ymm9, %ymm8
;     vinserti64x4    $1, %ymm8, %zmm0, %zmm0
;     callq    *%rdi
;     vextracti64x4    $1, %zmm0, %ymm8
;     vpaddd    %ymm0, %ymm0, %ymm0
;     vpaddd    %ymm8, %ymm8, %ymm8
;     popq    %rcx
;     vinserti64x4    $1, %ymm8, %zmm0, %zmm0
;     retq
;     .size    f, .-f
;     .ident    "seldag 0.1.0"
