; Calls and branches.
; flags: -mtriple=x86_64 -stop-after=select -O0

declare void @other(ptr)
declare i32 @personality()

define void @calls(ptr %a, i64 %b) {
  %s = alloca i32
  %v = alloca i8, i64 %b
  call void @other(ptr %s)
  call void %a(ptr %v)
  ret void
}

define void @unwinds() personality ptr @personality {
  invoke void @other(ptr null) to label %done unwind label %pad
pad:
  %e = landingpad {ptr, i32} cleanup
  br label %done
done:
  ret void
}

define void @tail_call(ptr %a) {
  musttail call void @other(ptr %a)
  ret void
}

define void @indirect_tail_call(ptr %a) {
  musttail call void %a(ptr %a)
  ret void
}

define i64 @branches(i1 %a, ptr %b) {
  br i1 %a, label %go, label %stop
go:
  indirectbr ptr %b, [label %count]
stop:
  call void @llvm.debugtrap()
  call void @llvm.trap()
  br label %count
count:
  store ptr blockaddress(@branches, %count), ptr %b
  %r = call i64 @llvm.readcyclecounter()
  ret i64 %r
}

; ---- expected output ----
; # calls
; slot0: Local, 8 bytes, align 8
; slot1: Local, 4 bytes, align 4
; slot2: Local, 8 bytes, align 8
; bb0:
;     %0:general = COPY rdi
;     %7:general = COPY rsi
;     MOV64_MR slot0, 0, 0, 1, %0  ; volatile 8 bytes at Unknown, align 8
;     %8:general = COPY rsp
;     %9:general = MOV32_RI 0
;     %6:general = ADD64_RR %8(tied), %9
;     %5:general = SUB64_RR %6(tied), %7
;     %1:general = AND64_RI %5(tied), -16
;     %4:general = MOV32_RI 0
;     %3:general = SUB64_RR %1(tied), %4
;     rsp = COPY %3
;     MOV64_MR slot2, 0, 0, 1, %1  ; volatile 8 bytes at Unknown, align 8
;     %2:general = LEA64_RM slot1, 0, 0, 1
;     rdi = COPY %2
;     CALL @other, rdi
;     rdi = COPY %1
;     CALL_R %0, rdi
;     RET
;
; # unwinds
; bb0:  ; to bb1 (0%), bb2 (100%)
;     %0:general = MOV32_RI 0
;     rdi = COPY %0
;     rax, rdx = CALL @other, rdi
;     UNWIND bb1, 0
;     JMP bb2
; bb1:  ; to bb3 (100%)
;     JMP bb3
; bb2:  ; to bb4 (100%)
;     JMP bb4
; bb3:  ; to bb4 (100%)
;     JMP bb4
; bb4:
;     RET
;
; # tail_call
; slot0: Local, 8 bytes, align 8
; bb0:
;     %0:general = COPY rdi
;     MOV64_MR slot0, 0, 0, 1, %0  ; volatile 8 bytes at Unknown, align 8
;     rdi = COPY %0
;     TAIL_JMP @other, rdi
;
; # indirect_tail_call
; slot0: Local, 8 bytes, align 8
; bb0:
;     %0:general = COPY rdi
;     MOV64_MR slot0, 0, 0, 1, %0  ; volatile 8 bytes at Unknown, align 8
;     rdi = COPY %0
;     r11 = COPY %0
;     TAIL_JMP_R r11, rdi
;
; # branches
; slot0: Local, 8 bytes, align 8
; bb0:  ; to bb1 (50%), bb2 (50%)
;     %6:general = COPY rdi
;     %5:general = COPY rsi
;     MOV64_MR slot0, 0, 0, 1, %5  ; volatile 8 bytes at Unknown, align 8
;     BRANCH_IF TEST8_RI, not_equal, %6, 1, bb1
;     JMP bb2
; bb1:  ; to bb3 (100%)
;     JMP_R %5
; bb2:  ; to bb3 (100%)
;     INT3
;     UD2
;     JMP bb3
; bb3:
;     %4:general = MOV32_RI @branches.0
;     MOV64_MR %5, 0, 0, 1, %4  ; 8 bytes at Unknown, align 8
;     RDTSC
;     %1:general = MOV32_RR rax
;     %2:general = MOV32_RR rdx
;     %3:general = SHL64_RI %2(tied), 32
;     %0:general = OR64_RR %1(tied), %3
;     rax = COPY %0
;     RET rax
