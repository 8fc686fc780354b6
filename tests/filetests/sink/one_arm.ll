; A product moves down to the one arm that uses it.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=sink

declare void @callee()

define i32 @rare(i32 %x, i32 %y) nounwind {
  %product = mul i32 %x, %y
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %then, label %else
then:
  ret i32 %product
else:
  call void @callee()
  ret i32 0
}

; ---- expected output ----
; # rare
; bb0:  ; to bb1 (38%), bb2 (62%)
;     %2:integer = COPY a0
;     %3:integer = COPY a1
;     beq %2, 0, bb1
;     J bb2
; bb1:
;     %1:integer = mul %2, %3
;     a0 = COPY %1
;     RET a0
; bb2:
;     CALL @callee
;     %0:integer = LI 0
;     a0 = COPY %0
;     RET a0
