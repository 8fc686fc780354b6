; Segments, untracked calls, the return to a handler, and intrinsics with a result in the flags.
; flags: -mtriple=x86_64 -mattr=+sse4.2,+rdseed,+xsave,+fsgsbase -stop-after=select

define void @segments(ptr addrspace(256) %p) {
  %guard = load i64, ptr addrspace(257) inttoptr (i64 40 to ptr addrspace(257))
  %field = getelementptr i8, ptr addrspace(256) %p, i64 8
  store i64 %guard, ptr addrspace(256) %field
  ret void
}

define void @untracked(ptr %p) {
  call void %p() nocf_check
  tail call void %p() nocf_check
  ret void
}

define void @to_handler(i64 %offset, ptr %handler) {
  call void @llvm.eh.return.i64(i64 %offset, ptr %handler)
  unreachable
}

define { i32, i32 } @seed() {
  %pair = call { i32, i32 } @llvm.x86.rdseed.32()
  ret { i32, i32 } %pair
}

define i32 @strings(<16 x i8> %a, <16 x i8> %b, i32 %length) {
  %found = call i32 @llvm.x86.sse42.pcmpestric128(<16 x i8> %a, i32 %length, <16 x i8> %b, i32 16, i8 12)
  ret i32 %found
}

define i32 @registers(ptr %p, i32 %high, i32 %low, i64 %base) {
  call void @llvm.x86.xsetbv(i32 0, i32 %high, i32 %low)
  call void @llvm.x86.xsavec(ptr %p, i32 %high, i32 %low)
  call void @llvm.x86.wrgsbase.64(i64 %base)
  %rights = call i32 @llvm.x86.rdpkru()
  call void @llvm.x86.wrpkru(i32 %rights)
  %processor = call i32 @llvm.x86.rdpid()
  ret i32 %processor
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}

; ---- expected output ----
; # segments
; bb0:
;     %1:general = COPY rdi
;     %0:general = MOV64_RM 0, 40, 0, 17  ; volatile 8 bytes at Segment(257), align 8
;     MOV64_MR %1, 8, 0, 33, %0  ; volatile 8 bytes at Segment(256), align 8
;     RET
;
; # untracked
; bb0:
;     %0:general = COPY rdi
;     UNTRACKED_CALL %0
;     r11 = COPY %0
;     UNTRACKED_TAIL_JMP r11
;
; # to_handler
; bb0:
;     %0:general = COPY rdi
;     %2:general = COPY rsi
;     %1:general = LEA64_RM rbp, 8, %0, 1
;     MOV64_MR %1, 0, 0, 1, %2
;     rcx = COPY %1
;     RETURN_TO_HANDLER
;
; # seed
; bb0:
;     %1:general, %0:general = RANDOM RDSEED32_R
;     rax = COPY %1
;     rdx = COPY %0
;     RET rax, rdx
;
; # strings
; bb0:
;     %1:xmm = COPY xmm0
;     %2:xmm = COPY xmm1
;     %3:general = COPY rdi
;     %4:general = MOV32_RI 16
;     rax = COPY %3
;     rdx = COPY %4
;     %0:general = COUNTED_STRING_FLAG below, %1, %2, 12
;     rax = COPY %0
;     RET rax
;
; # registers
; bb0:
;     %7:general = COPY rdi
;     %9:general = COPY rsi
;     %8:general = COPY rdx
;     %6:general = COPY rcx
;     %10:general = MOV32_RI 0
;     rax = COPY %8
;     rcx = COPY %10
;     rdx = COPY %9
;     XSETBV
;     rax = COPY %8
;     rdx = COPY %9
;     XSAVEC_M %7, 0, 0, 1
;     WRGSBASE64_R %6
;     %4:general = MOV32_RI 0
;     rcx = COPY %4
;     RDPKRU
;     %5:general = COPY rdx
;     %1:general = COPY rax
;     %2:general = MOV32_RI 0
;     %3:general = MOV32_RI 0
;     rax = COPY %1
;     rcx = COPY %2
;     rdx = COPY %3
;     WRPKRU
;     %0:general = RDPID_R
;     rax = COPY %0
;     RET rax
