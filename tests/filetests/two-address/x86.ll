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
; bb0:
;     %2:general = COPY rdi
;     %3:general = COPY rsi
;     %1:general = IMUL32_RR %3(tied), %2
;     %0:general = SUB32_RR %1(tied), %2
;     rax = COPY %0
;     RET rax
;
; # steps_last
; bb0:  ; to bb1 (100%)
;     %3:general = COPY rdi
;     %1:general = COPY rsi
;     JMP bb1
; bb1:  ; to bb2 (6%), bb1 (94%)
;     %2:general = PHI %0, bb1, %3, bb0
;     MOV32_MI %2, 0, 0, 1, 0  ; 4 bytes at Parameter through Pointer(11)+0, align 4
;     %0:general = ADD64_RI %2(tied), 4
;     BRANCH_IF CMP64_RR, equal, %0, %1, bb2
;     JMP bb1
; bb2:
;     RET
