; A test is left out where the flags are there already.
; flags: -mtriple=x86_64 -stop-after=split-flags

define i32 @after_arithmetic(i32 %a, i32 %b) {
  %r = and i32 %a, %b
  %t = icmp eq i32 %r, 0
  br i1 %t, label %yes, label %no
yes:
  call void @llvm.trap()
  unreachable
no:
  ret i32 %r
}

define i32 @overflow(i32 %a, i32 %b) {
  %s = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %r = extractvalue {i32, i1} %s, 0
  %t = extractvalue {i32, i1} %s, 1
  br i1 %t, label %yes, label %no
yes:
  call void @llvm.trap()
  unreachable
no:
  ret i32 %r
}

define void @equal_floats(double %a, double %b) {
  %t = fcmp une double %a, %b
  br i1 %t, label %yes, label %no
yes:
  call void @llvm.trap()
  unreachable
no:
  ret void
}

; ---- expected output ----
; # after_arithmetic
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:  ; to bb1 (0%), bb2 (100%)
;     rax = MOV64_RM rsp, 0, 0, 1  ; 8 bytes at Constant, align 16
;     rcx = MOV32_RM rsp, 8, 0, 1  ; 4 bytes at Constant, align 8
;     rcx = AND32_RM rcx(tied), rsp, 16, 0, 1  ; 4 bytes at Constant, align 16
;     JCC bb1, 4
; bb2:
;     MOV32_MR rax, 0, 0, 1, rcx  ; 4 bytes at Unknown, align 4
;     RET
; bb1:
;     UD2
;
; # overflow
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:  ; to bb1 (0%), bb2 (100%)
;     rax = MOV64_RM rsp, 0, 0, 1  ; 8 bytes at Constant, align 16
;     rcx = MOV32_RM rsp, 8, 0, 1  ; 4 bytes at Constant, align 8
;     rdx = MOV32_RM rsp, 16, 0, 1  ; 4 bytes at Constant, align 16
;     rcx = ADD32_RR rcx(tied), rdx
;     rdx = SETCC_R 0
;     rdx = MOVZXB32_RR rdx
;     JCC bb1, 0
; bb2:
;     MOV32_MR rax, 0, 0, 1, rcx  ; 4 bytes at Unknown, align 4
;     RET
; bb1:
;     UD2
;
; # equal_floats
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:  ; to bb1 (0%), bb2 (100%)
;     xmm0 = MOVSD_XM rsp, 0, 0, 1  ; 8 bytes at Constant, align 16
;     UCOMISD_XM xmm0, rsp, 8, 0, 1  ; 8 bytes at Constant, align 8
;     JCC bb1, 5
;     JCC bb1, 10
; bb2:
;     RET
; bb1:
;     UD2
