; Where a branch has found a value equal to a constant, a phi takes the value and needs no code.
; flags: -mtriple=riscv32 -stop-after=select

declare i32 @again()

define i32 @retry(i32 %status) nounwind {
entry:
  %is = icmp eq i32 %status, 0
  br i1 %is, label %join, label %failed
failed:
  %second = call i32 @again()
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %second, %failed ]
  ret i32 %r
}

; ---- expected output ----
; # retry
; bb0:  ; to bb1 (38%), bb2 (62%)
;     %2:integer = COPY a0
;     beq %2, 0, bb1
;     J bb2
; bb2:  ; to bb1 (100%)
;     a0 = CALL @again
;     %1:integer = COPY a0
;     J bb1
; bb1:
;     %0:integer = PHI %1, bb2, %2, bb0
;     a0 = COPY %0
;     RET a0
