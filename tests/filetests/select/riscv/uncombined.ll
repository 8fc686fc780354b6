; Shapes that the combiner usually takes apart before selection.
; flags: -mtriple=riscv64 -mattr=+m,+a,+f,+d -disable-pass=combine,combine-again -stop-after=emit

define i64 @scale_high_word(i32 %x) nounwind {
  %1 = sext i32 %x to i64
  %2 = shl i64 %1, 40
  ret i64 %2
}

define i96 @extend_word(i96 %x) nounwind {
  %1 = call i96 @llvm.abs.i96(i96 %x, i1 false)
  ret i96 %1
}

define i96 @high_half(i96 %x) nounwind {
  %1 = call i96 @llvm.abs.i96(i96 %x, i1 false)
  %2 = trunc i96 %1 to i8
  %3 = sext i8 %2 to i96
  ret i96 %3
}

define i160 @low_half(i160 %x) nounwind {
  %1 = udiv i160 %x, 7
  ret i160 %1
}

; ---- expected output ----
; # scale_high_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a0, a0, 40
;     ret
;     .option    pop
;
; # extend_word
;     .option    push
;     .option    norelax
;     .option    norvc
;     sext.w    a2, a1
;     srai    a3, a2, 63
;     xor    a4, a0, a3
;     xor    a5, a2, a3
;     sub    a0, a4, a3
;     sltu    a6, a4, a3
;     andi    a7, a6, 1
;     slli    t1, a7, 32
;     srli    t1, t1, 32
;     sub    t2, a5, a3
;     sub    a1, t2, t1
;     ret
;     .option    pop
;
; # high_half
;     .option    push
;     .option    norelax
;     .option    norvc
;     sext.w    a2, a1
;     srai    a3, a2, 63
;     xor    a4, a0, a3
;     sub    a5, a4, a3
;     slli    a6, a5, 56
;     srai    a0, a6, 56
;     srai    a1, a0, 63
;     ret
;     .option    pop
;
; # low_half
;     .option    push
;     .option    norelax
;     .option    norvc
;     addi    sp, sp, -128
;     sd    ra, 120(sp)
;     sd    s0, 112(sp)
;     mv    s0, a0
;     ld    a2, 0(a1)
;     ld    a3, 8(a1)
;     ld    a4, 16(a1)
;     slli    a5, a4, 32
;     srli    a5, a5, 32
;     srai    a6, a2, 32
;     srai    a7, a3, 32
;     srai    t1, a5, 32
;     sw    a2, 0(sp)
;     sw    a6, 4(sp)
;     sw    a3, 8(sp)
;     sw    a7, 12(sp)
;     sw    a5, 16(sp)
;     sw    t1, 20(sp)
;     sw    zero, 24(sp)
;     sw    zero, 28(sp)
;     li    t2, 7
;     sw    t2, 48(sp)
;     sw    zero, 52(sp)
;     sw    zero, 56(sp)
;     sw    zero, 60(sp)
;     sw    zero, 64(sp)
;     sw    zero, 68(sp)
;     sw    zero, 72(sp)
;     sw    zero, 76(sp)
;     addi    a0, sp, 80
;     mv    a1, sp
;     addi    a2, sp, 48
;     li    a3, 8
;     call    __seldag_divide
;     lwu    a0, 80(sp)
;     lw    a1, 84(sp)
;     lwu    a2, 88(sp)
;     lw    a3, 92(sp)
;     lwu    a4, 96(sp)
;     lw    a5, 100(sp)
;     slli    a6, a1, 32
;     or    a7, a0, a6
;     slli    t1, a3, 32
;     or    t2, a2, t1
;     slli    t3, a5, 32
;     or    t4, a4, t3
;     srli    t5, a7, 32
;     sw    a7, 0(s0)
;     sw    t5, 4(s0)
;     srli    t6, t2, 32
;     sw    t2, 8(s0)
;     sw    t6, 12(s0)
;     sw    t4, 16(s0)
;     ld    ra, 120(sp)
;     ld    s0, 112(sp)
;     addi    sp, sp, 128
;     ret
;     .option    pop
