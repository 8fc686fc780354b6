; Intrinsics, prefetches, and the atomics of Zabha and Zacas.
; flags: -mtriple=riscv64 -mattr=+a,+zabha,+zacas,+zbb,+zbc,+zkn,+zksed,+zimop,+zicbop,+zihintpause -stop-after=emit

define i32 @combine_bytes(i32 %x) nounwind {
  %1 = call i32 @llvm.riscv.orc.b.i32(i32 %x)
  ret i32 %1
}

define i32 @high_product(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.riscv.clmulh.i32(i32 %x, i32 %y)
  ret i32 %1
}

define i64 @key_round(i64 %x) nounwind {
  %1 = call i64 @llvm.riscv.aes64ks1i(i64 %x, i32 10)
  ret i64 %1
}

define i32 @cipher(i32 %x, i32 %y) nounwind {
  %1 = call i32 @llvm.riscv.sm4ed(i32 %x, i32 %y, i32 2)
  ret i32 %1
}

define i64 @maybe(i64 %x, i64 %y) nounwind {
  %1 = call i64 @llvm.riscv.moprr.i64(i64 %x, i64 %y, i64 5)
  ret i64 %1
}

define void @hints(ptr %p) nounwind {
  %1 = getelementptr i8, ptr %p, i64 64
  call void @llvm.prefetch(ptr %1, i32 1, i32 3, i32 1)
  call void @llvm.riscv.pause()
  ret void
}

define i8 @add_byte(ptr %p, i8 %x) nounwind {
  %1 = atomicrmw add ptr %p, i8 %x acquire
  ret i8 %1
}

define i1 @swap_half(ptr %p, i16 %x, i16 %y) nounwind {
  %1 = cmpxchg ptr %p, i16 %x, i16 %y seq_cst seq_cst
  %2 = extractvalue { i16, i1 } %1, 1
  ret i1 %2
}

; ---- expected output ----
; # combine_bytes
;     .option    push
;     .option    norelax
;     .option    norvc
;     orc.b    a0, a0
;     ret
;     .option    pop
;
; # high_product
;     .option    push
;     .option    norelax
;     .option    norvc
;     slli    a2, a0, 32
;     slli    a3, a1, 32
;     clmulh    a4, a2, a3
;     srli    a0, a4, 32
;     ret
;     .option    pop
;
; # key_round
;     .option    push
;     .option    norelax
;     .option    norvc
;     aes64ks1i    a0, a0, 10
;     ret
;     .option    pop
;
; # cipher
;     .option    push
;     .option    norelax
;     .option    norvc
;     sm4ed    a0, a0, a1, 2
;     ret
;     .option    pop
;
; # maybe
;     .option    push
;     .option    norelax
;     .option    norvc
;     mop.rr.5    a0, a0, a1
;     ret
;     .option    pop
;
; # hints
;     .option    push
;     .option    norelax
;     .option    norvc
;     prefetch.w    64(a0)
;     pause
;     ret
;     .option    pop
;
; # add_byte
;     .option    push
;     .option    norelax
;     .option    norvc
;     amoadd.b.aq    a0, a1, (a0)
;     ret
;     .option    pop
;
; # swap_half
;     .option    push
;     .option    norelax
;     .option    norvc
;     fence    rw, rw
;     mv    a3, a1
;     amocas.h.aqrl    a3, a2, (a0)
;     zext.h    a4, a3
;     zext.h    a5, a1
;     subw    a6, a4, a5
;     seqz    a0, a6
;     ret
;     .option    pop
