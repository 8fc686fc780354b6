; Each kind of address has its suffix, and a loop starts at a multiple of 16 bytes.
; flags: -mtriple=x86_64-linux-gnu -relocation-model=pic -stop-after=emit

@own = internal global i32 0
@shared = external global i32
@dynamic = external thread_local global i32
@initial = external thread_local(initialexec) global i32
@local = internal thread_local(localexec) global i32 0

declare void @other()

define void @addresses() nounwind {
  store volatile i32 1, ptr @own
  store volatile i32 2, ptr @shared
  store volatile i32 3, ptr @dynamic
  store volatile i32 4, ptr @initial
  store volatile i32 5, ptr @local
  tail call void @other()
  ret void
}

define void @spin(ptr %flag) nounwind {
entry:
  br label %again
again:
  %set = load volatile i8, ptr %flag
  %is_clear = icmp eq i8 %set, 0
  br i1 %is_clear, label %again, label %done
done:
  ret void
}

; ---- expected output ----
; # addresses
;     pushq    %rax
;     movl    $1, own(%rip)
;     movq    shared@GOTPCREL(%rip), %rax
;     movl    $2, (%rax)
;     .byte    0x66
;     leaq    dynamic@TLSGD(%rip), %rdi
;     .byte    0x66
;     .byte    0x66
;     .byte    0x48
;     callq    __tls_get_addr@PLT
;     movl    $3, (%rax)
;     movq    %fs:0, %rax
;     movq    initial@GOTTPOFF(%rip), %rcx
;     movl    $4, (%rax,%rcx)
;     movl    $5, local@TPOFF(%rax)
;     popq    %rcx
;     jmp    other@PLT
;
; # spin
;     .p2align    4
; .LBB7_1:
;     movzbl    (%rdi), %eax
;     testb    %al, %al
;     je    .LBB7_1
;     retq
