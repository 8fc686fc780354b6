; A dead value is changed in place, and a large constant gives its register to the difference. A
; small constant stays where the value lives on.
; flags: -mtriple=riscv32 -mattr=+c -stop-after=emit

declare void @use(i32)

define void @dead(i32 %x) nounwind {
  %is = icmp eq i32 %x, 5
  br i1 %is, label %yes, label %no
yes:
  tail call void @use(i32 1)
  ret void
no:
  ret void
}

define void @large(i32 %x) nounwind {
  %is = icmp ne i32 %x, 69
  br i1 %is, label %yes, label %no
yes:
  tail call void @use(i32 %x)
  ret void
no:
  ret void
}

define void @live(i32 %x) nounwind {
  %is = icmp ne i32 %x, 5
  br i1 %is, label %yes, label %no
yes:
  tail call void @use(i32 %x)
  ret void
no:
  ret void
}

; ---- expected output ----
; # dead
;     .option    push
;     .option    norelax
;     addi    a0, a0, -5
;     beqz    a0, .LBB1_1
;     ret
; .LBB1_1:
;     li    a0, 1
;     tail    use
;     .option    pop
;
; # large
;     .option    push
;     .option    norelax
;     addi    a1, a0, -69
;     beqz    a1, .LBB2_2
;     tail    use
; .LBB2_2:
;     ret
;     .option    pop
;
; # live
;     .option    push
;     .option    norelax
;     li    a1, 5
;     beq    a0, a1, .LBB3_2
;     tail    use
; .LBB3_2:
;     ret
;     .option    pop
