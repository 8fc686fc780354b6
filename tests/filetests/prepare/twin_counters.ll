; The counter that unrolling has added goes, since the index can end the loop too.
; flags: -mtriple=x86_64 -stop-after=dce

define void @fill(ptr %p, ptr %last, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %trips = phi i64 [ 0, %entry ], [ %trips.next, %loop ]
  %at = getelementptr inbounds i64, ptr %p, i64 %i
  store i64 %i, ptr %at
  %i.next = add nuw nsw i64 %i, 2
  %trips.next = add i64 %trips, 2
  %is_done = icmp eq i64 %trips.next, %count
  br i1 %is_done, label %exit, label %loop
exit:
  ret void
}

; ---- expected output ----
; # fill
; bb0:  ; to bb1 (100%)
;     %5:general = COPY rdi
;     %1:general = COPY rdx
;     %7:general = MOV32_RI 0
;     JMP bb1
; bb1:  ; to bb2 (6%), bb1 (94%)
;     %4:general = PHI %0, bb1, %7, bb0
;     MOV64_MR %5, 0, %4, 8, %4  ; 8 bytes at Parameter through Pointer(17)+0, align 8
;     %0:general = ADD64_RI %4(tied), 2
;     BRANCH_IF CMP64_RR, equal, %0, %1, bb2
;     JMP bb1
; bb2:
;     RET
