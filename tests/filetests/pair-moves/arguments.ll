; Moves of a0 and a1 pair up, and a pop returns the zero before it. A tail call needs a plain pop.
; flags: -mtriple=riscv32 -mattr=+zcmp -stop-after=emit

declare i32 @use(i32, i32)

define i32 @zero(i32 %x, i32 %y) nounwind {
  %room = alloca [10 x i32]
  %address = ptrtoint ptr %room to i32
  call i32 @use(i32 %address, i32 1)
  call i32 @use(i32 %y, i32 %x)
  ret i32 0
}

define i32 @jump(i32 %x) nounwind {
  call i32 @use(i32 1, i32 2)
  %result = tail call i32 @use(i32 %x, i32 %x)
  ret i32 %result
}

; ---- expected output ----
; # zero
;     .option    push
;     .option    norelax
;     cm.push    {ra, s0-s1}, -64
;     cm.mvsa01    s0, s1
;     mv    a0, sp
;     li    a1, 1
;     call    use
;     cm.mva01s    s1, s0
;     call    use
;     cm.popretz    {ra, s0-s1}, 64
;     .option    pop
;
; # jump
;     .option    push
;     .option    norelax
;     cm.push    {ra, s0}, -16
;     mv    s0, a0
;     li    a0, 1
;     li    a1, 2
;     call    use
;     cm.mva01s    s0, s0
;     cm.pop    {ra, s0}, 16
;     tail    use
;     .option    pop
