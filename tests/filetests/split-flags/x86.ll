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
; bb0:  ; to bb1 (0%), bb2 (100%)
;     rdi = AND32_RR rdi(tied), rsi
;     JCC bb1, equal
; bb2:
;     rax = MOV64_RR rdi
;     RET rax
; bb1:
;     UD2
;
; # overflow
; bb0:  ; to bb1 (0%), bb2 (100%)
;     rdi = ADD32_RR rdi(tied), rsi
;     rax = SETCC_R overflow
;     rax = MOVZXB32_RR rax
;     JCC bb1, overflow
; bb2:
;     rax = MOV64_RR rdi
;     RET rax
; bb1:
;     UD2
;
; # equal_floats
; bb0:  ; to bb1 (0%), bb2 (100%)
;     UCOMISD_XX xmm0, xmm1
;     JCC bb1, not_equal
;     JCC bb1, parity
; bb2:
;     RET
; bb1:
;     UD2
