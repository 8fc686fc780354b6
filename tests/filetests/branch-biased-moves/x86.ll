; A test for a negative number, which waits for a load in each trip, becomes a branch. A compare of
; two variables keeps its move.
; flags: -mtriple=x86_64 -stop-after=branch-biased-moves

define i64 @biased(ptr %table, i64 %limit) {
entry:
  br label %loop
loop:
  %state = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %table, i64 %state
  %found = load i64, ptr %at
  %is_low = icmp slt i64 %found, 0
  %step = add i64 %state, 1
  %next = select i1 %is_low, i64 7, i64 %step
  %is_done = icmp eq i64 %next, %limit
  br i1 %is_done, label %exit, label %loop
exit:
  ret i64 %found
}

define i64 @unknown(ptr %table, i64 %limit) {
entry:
  br label %loop
loop:
  %state = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %table, i64 %state
  %found = load i64, ptr %at
  %is_low = icmp slt i64 %found, %limit
  %step = add i64 %state, 1
  %next = select i1 %is_low, i64 7, i64 %step
  %is_done = icmp eq i64 %next, %limit
  br i1 %is_done, label %exit, label %loop
exit:
  ret i64 %found
}

; ---- expected output ----
; # biased
; bb0:  ; to bb1 (100%)
;     %6:general = COPY rdi
;     %2:general = COPY rsi
;     %7:general = MOV32_RI 0
;     JMP bb1
; bb1:  ; to bb3 (12%), bb4 (88%)
;     %5:general = PHI %1, bb3, %7, bb0
;     %0:general = MOV64_RM %6, 0, %5, 8  ; 8 bytes at Parameter through Pointer(15)+0, align 8
;     %3:general = ADD64_RI %5(tied), 1
;     %4:general = MOV32_RI 7
;     BRANCH_IF CMP64_RI, sign, %0, 0, bb3
;     JMP bb4
; bb2:
;     rax = COPY %0
;     RET rax
; bb3:  ; to bb2 (6%), bb1 (94%)
;     %1:general = PHI %4, bb1, %3, bb4
;     BRANCH_IF CMP64_RR, equal, %1, %2, bb2
;     JMP bb1
; bb4:  ; to bb3 (100%)
;     JMP bb3
;
; # unknown
; bb0:  ; to bb1 (100%)
;     %6:general = COPY rdi
;     %2:general = COPY rsi
;     %7:general = MOV32_RI 0
;     JMP bb1
; bb1:  ; to bb2 (6%), bb1 (94%)
;     %5:general = PHI %1, bb1, %7, bb0
;     %0:general = MOV64_RM %6, 0, %5, 8  ; 8 bytes at Parameter through Pointer(15)+0, align 8
;     %3:general = ADD64_RI %5(tied), 1
;     %4:general = MOV32_RI 7
;     %1:general = MOVE64_IF CMP64_RR, less, %3(tied), %4, %0, %2
;     BRANCH_IF CMP64_RR, equal, %1, %2, bb2
;     JMP bb1
; bb2:
;     rax = COPY %0
;     RET rax
