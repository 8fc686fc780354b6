; Zicond.
; flags: -mtriple=riscv64 -mattr=+zicond -stop-after=emit

define i64 @or_zero(i64 %x, i64 %y) nounwind {
  %1 = icmp eq i64 %y, 7
  %2 = select i1 %1, i64 %x, i64 0
  ret i64 %2
}

define i64 @zero_or(i64 %x, i64 %y) nounwind {
  %1 = icmp sge i64 %x, %y
  %2 = select i1 %1, i64 0, i64 %x
  ret i64 %2
}

define i64 @two_numbers(i64 %x, i64 %y) nounwind {
  %1 = icmp ult i64 %x, %y
  %2 = select i1 %1, i64 100, i64 7
  ret i64 %2
}

define i64 @or_number(i1 %c, i64 %x) nounwind {
  %1 = select i1 %c, i64 %x, i64 7
  ret i64 %1
}

define i64 @number_or(i1 %c, i64 %x) nounwind {
  %1 = select i1 %c, i64 7, i64 %x
  ret i64 %1
}

define i32 @add_if(i1 %c, i32 %x, i32 %y) nounwind {
  %1 = add i32 %x, %y
  %2 = select i1 %c, i32 %1, i32 %x
  ret i32 %2
}

define i64 @add_unless(i1 %c, i64 %x, i64 %y) nounwind {
  %1 = add i64 %y, %x
  %2 = select i1 %c, i64 %x, i64 %1
  ret i64 %2
}

define i64 @subtract_if(i1 %c, i64 %x, i64 %y) nounwind {
  %1 = sub i64 %x, %y
  %2 = select i1 %c, i64 %1, i64 %x
  ret i64 %2
}

define i64 @subtract_unless(i1 %c, i64 %x, i64 %y) nounwind {
  %1 = sub i64 %x, %y
  %2 = select i1 %c, i64 %x, i64 %1
  ret i64 %2
}

define i64 @or_if(i1 %c, i64 %x, i64 %y) nounwind {
  %1 = or i64 %x, %y
  %2 = select i1 %c, i64 %1, i64 %x
  ret i64 %2
}

define i64 @xor_unless(i1 %c, i64 %x, i64 %y) nounwind {
  %1 = xor i64 %x, %y
  %2 = select i1 %c, i64 %x, i64 %1
  ret i64 %2
}

define i64 @either(i64 %c, i64 %x, i64 %y) nounwind {
  %1 = icmp ne i64 %c, 0
  %2 = select i1 %1, i64 %x, i64 %y
  ret i64 %2
}

; ---- expected output ----
; # or_zero
;     .option    push
;     .option    norelax
;     .option    norvc
;     addi    a2, a1, -7
;     czero.nez    a0, a0, a2
;     ret
;     .option    pop
;
; # zero_or
;     .option    push
;     .option    norelax
;     .option    norvc
;     slt    a2, a0, a1
;     czero.eqz    a0, a0, a2
;     ret
;     .option    pop
;
; # two_numbers
;     .option    push
;     .option    norelax
;     .option    norvc
;     li    a2, 93
;     sltu    a3, a0, a1
;     czero.eqz    a4, a2, a3
;     addi    a0, a4, 7
;     ret
;     .option    pop
;
; # or_number
;     .option    push
;     .option    norelax
;     .option    norvc
;     andi    a2, a0, 1
;     addi    a3, a1, -7
;     czero.eqz    a4, a3, a2
;     addi    a0, a4, 7
;     ret
;     .option    pop
;
; # number_or
;     .option    push
;     .option    norelax
;     .option    norvc
;     andi    a2, a0, 1
;     addi    a3, a1, -7
;     czero.nez    a4, a3, a2
;     addi    a0, a4, 7
;     ret
;     .option    pop
;
; # add_if
;     .option    push
;     .option    norelax
;     .option    norvc
;     andi    a3, a0, 1
;     czero.eqz    a4, a2, a3
;     add    a0, a1, a4
;     ret
;     .option    pop
;
; # add_unless
;     .option    push
;     .option    norelax
;     .option    norvc
;     andi    a3, a0, 1
;     czero.nez    a4, a2, a3
;     add    a0, a1, a4
;     ret
;     .option    pop
;
; # subtract_if
;     .option    push
;     .option    norelax
;     .option    norvc
;     andi    a3, a0, 1
;     czero.eqz    a4, a2, a3
;     sub    a0, a1, a4
;     ret
;     .option    pop
;
; # subtract_unless
;     .option    push
;     .option    norelax
;     .option    norvc
;     andi    a3, a0, 1
;     czero.nez    a4, a2, a3
;     sub    a0, a1, a4
;     ret
;     .option    pop
;
; # or_if
;     .option    push
;     .option    norelax
;     .option    norvc
;     andi    a3, a0, 1
;     czero.eqz    a4, a2, a3
;     or    a0, a1, a4
;     ret
;     .option    pop
;
; # xor_unless
;     .option    push
;     .option    norelax
;     .option    norvc
;     andi    a3, a0, 1
;     czero.nez    a4, a2, a3
;     xor    a0, a1, a4
;     ret
;     .option    pop
;
; # either
;     .option    push
;     .option    norelax
;     .option    norvc
;     czero.eqz    a3, a1, a0
;     czero.nez    a4, a2, a0
;     or    a0, a3, a4
;     ret
;     .option    pop
