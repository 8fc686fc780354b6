; Operands are spelled for their size, their modifier and the dialect. Conditions and x87 operands
; get code around the template.
; flags: -mtriple=x86_64-linux-gnu -stop-after=emit

@table = external dso_local global [4 x i64]

define void @modifiers(i16 %half, ptr %place, double %float) nounwind {
  call void asm sideeffect "# $0 ${0:b} ${0:h} ${0:k} ${0:q} ${0:z} ${0:V} ${0:a} $1 ${1:H} $2 ${2:t} $3 ${3:c} ${3:n} $4 ${4:P} ${4:a}", "{ax},*m,x,N,i"(i16 %half, ptr elementtype(i64) %place, double %float, i8 200, ptr @table)
  call void asm sideeffect inteldialect "# $0 ${0:a} $1 ${1:H} $2 $3 ${3:a} $(att$|intel$)", "{ax},*m,i,i"(i16 %half, ptr elementtype(i64) %place, i32 1, ptr @table)
  ret void
}

define i8 @condition(i64 %x) nounwind {
  %carry = call i8 asm "bt $$3, $1", "={@ccc},r"(i64 %x)
  ret i8 %carry
}

define double @stacked(double %x, float %y) nounwind {
  %product = call double asm "fmul $2, $0", "={st},0,f"(double %x, float %y)
  ret double %product
}

; ---- expected output ----
; # modifiers
;     pushq    %rax
;     movzwl    %di, %ecx
;     movl    %ecx, %eax
;     # inline assembly
;     # %ax %al %ah %eax %rax w ax (%rax) (%rsi) 8(%rsi) %xmm0 %ymm0 $200 200 -200 $table table table(%rip)
;     movq    %rcx, %rax
;     # inline assembly
;     .intel_syntax noprefix
;     # ax [rax] [rsi] [rsi+8] 1 offset table [rip + table] intel
;     .att_syntax
;     popq    %rcx
;     retq
;
; # condition
;     pushq    %rax
;     # inline assembly
;     bt $3, %rdi
;     setb %al
;     movzx %al, %eax
;     popq    %rcx
;     retq
;
; # stacked
;     subq    $24, %rsp
;     movsd    %xmm0, 8(%rsp)
;     movss    %xmm1, 16(%rsp)
;     # inline assembly
;     flds 16(%rsp)
;     fldl 8(%rsp)
;     fmul %st(1), %st(0)
;     fstpl (%rsp)
;     fstp %st(0)
;     movsd    (%rsp), %xmm0
;     addq    $24, %rsp
;     retq
