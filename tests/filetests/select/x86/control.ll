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
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Local, 8 bytes, align 8
; slot3: Local, 4 bytes, align 4
; slot4: Local, 8 bytes, align 8
; bb0:
;     %0:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %9:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     MOV64_MR slot2, 0, 0, 1, %0  ; volatile 8 bytes at Unknown, align 8
;     %10:general = COPY rsp
;     %11:general = MOV32_RI 16
;     %8:general = ADD64_RR %10(tied), %11
;     %7:general = SUB64_RR %8(tied), %9
;     %1:general = AND64_RI %7(tied), -16
;     %6:general = MOV32_RI 16
;     %5:general = SUB64_RR %1(tied), %6
;     rsp = COPY %5
;     MOV64_MR slot4, 0, 0, 1, %1  ; volatile 8 bytes at Unknown, align 8
;     %4:general = COPY rsp
;     %3:general = LEA64_RM slot3, 0, 0, 1
;     MOV64_MR %4, 0, 0, 1, %3  ; 8 bytes at Outgoing+0, align 16
;     CALL @other
;     %2:general = COPY rsp
;     MOV64_MR %2, 0, 0, 1, %1  ; 8 bytes at Outgoing+0, align 16
;     CALL_R %0
;     RET
;
; # unwinds
; bb0:  ; to bb1 (0%), bb2 (100%)
;     %0:general = COPY rsp
;     MOV64_MI %0, 0, 0, 1, 0  ; 8 bytes at Outgoing+0, align 16
;     rax, rdx = CALL @other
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
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Local, 8 bytes, align 8
; slot2: Incoming(0), 8 bytes, align 16
; bb0:
;     %0:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Unknown, align 16
;     MOV64_MR slot1, 0, 0, 1, %0  ; volatile 8 bytes at Unknown, align 8
;     MOV64_MR slot2, 0, 0, 1, %0  ; 8 bytes at Unknown, align 16
;     TAIL_JMP @other
;
; # indirect_tail_call
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Local, 8 bytes, align 8
; slot2: Incoming(0), 8 bytes, align 16
; bb0:
;     %0:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Unknown, align 16
;     MOV64_MR slot1, 0, 0, 1, %0  ; volatile 8 bytes at Unknown, align 8
;     MOV64_MR slot2, 0, 0, 1, %0  ; 8 bytes at Unknown, align 16
;     r11 = COPY %0
;     TAIL_JMP_R r11
;
; # branches
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Local, 8 bytes, align 8
; bb0:  ; to bb1 (50%), bb2 (50%)
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %7:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %6:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     MOV64_MR slot3, 0, 0, 1, %6  ; volatile 8 bytes at Unknown, align 8
;     BRANCH_IF TEST8_RI, 5, %7, 1, bb1
;     JMP bb2
; bb1:  ; to bb3 (100%)
;     JMP_R %6
; bb2:  ; to bb3 (100%)
;     INT3
;     UD2
;     JMP bb3
; bb3:
;     %5:general = MOV32_RI @branches.0
;     MOV64_MR %6, 0, 0, 1, %5  ; 8 bytes at Unknown, align 8
;     RDTSC
;     %2:general = MOV32_RR rax
;     %3:general = MOV32_RR rdx
;     %4:general = SHL64_RI %3(tied), 32
;     %0:general = OR64_RR %2(tied), %4
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
