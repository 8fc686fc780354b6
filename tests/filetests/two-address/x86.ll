; The operand that dies is overwritten, and a pointer steps after its last use.
; flags: -mtriple=x86_64 -stop-after=two-address

define i32 @commutes(i32 %a, i32 %b) {
  %p = mul i32 %a, %b
  %r = sub i32 %p, %a
  ret i32 %r
}

define void @steps_last(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %p = phi ptr [%a, %entry], [%q, %loop]
  %q = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %p
  %t = icmp eq ptr %q, %b
  br i1 %t, label %done, label %loop
done:
  ret void
}

; ---- expected output ----
; # commutes
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %2:general = IMUL32_RM %3(tied), slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %0:general = SUB32_RR %2(tied), %3
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # steps_last
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:  ; to bb1 (100%)
;     %3:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %1:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     JMP bb1
; bb1:  ; to bb2 (6%), bb1 (94%)
;     %2:general = PHI %0, bb1, %3, bb0
;     MOV32_MI %2, 0, 0, 1, 0  ; 4 bytes at Parameter through Pointer(11)+0, align 4
;     %0:general = ADD64_RI %2(tied), 4
;     BRANCH_IF CMP64_RR, 4, %0, %1, bb2
;     JMP bb1
; bb2:
;     RET
