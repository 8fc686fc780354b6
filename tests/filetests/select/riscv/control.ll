; Calls, jumps, addresses and atomics.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=emit

@own = thread_local global i32 0
@foreign = external thread_local global i32
@shared = dso_local global i32 0

declare void @callee()
declare void @use(ptr)
declare i32 @personality(...)

define void @calls(ptr %other) nounwind {
  call void @callee()
  call void %other()
  tail call void @callee()
  ret void
}

define void @indirect_tail_call(ptr %other) nounwind {
  tail call void %other()
  ret void
}

define void @variable_frame(i32 %size) nounwind {
  %room = alloca i8, i32 %size
  call void @use(ptr %room)
  ret void
}

define void @unwind() personality ptr @personality {
  invoke void @callee() to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @llvm.trap()
  unreachable
}

@labels = global [2 x ptr] [ptr blockaddress(@indirect_jump, %first), ptr blockaddress(@indirect_jump, %second)]

define i32 @indirect_jump(ptr %to) nounwind {
  indirectbr ptr %to, [label %first, label %second]
first:
  call void @llvm.debugtrap()
  ret i32 1
second:
  ret i32 2
}

define ptr @return_address() nounwind {
  %1 = call ptr @llvm.returnaddress(i32 0)
  ret ptr %1
}

define ptr @thread_local() nounwind {
  ret ptr @own
}

define ptr @initial_exec() nounwind {
  ret ptr @foreign
}

define ptr @global() nounwind {
  ret ptr @shared
}

define i32 @atomics(ptr %m, i32 %x) nounwind {
  fence acquire
  %1 = atomicrmw add ptr %m, i32 %x monotonic
  fence release
  %2 = cmpxchg ptr %m, i32 %1, i32 %x monotonic monotonic
  fence acq_rel
  store volatile i32 0, ptr %m
  fence seq_cst
  ret i32 %1
}

define void @prefetch(ptr %m) nounwind {
  call void @llvm.prefetch.p0(ptr %m, i32 0, i32 3, i32 1)
  ret void
}

define i64 @cycles() nounwind {
  %1 = call i64 @llvm.readcyclecounter()
  ret i64 %1
}

define i32 @rounding(i32 %mode) nounwind {
  %1 = call i32 @llvm.get.rounding()
  call void @llvm.set.rounding(i32 %mode)
  ret i32 %1
}

; ---- expected output ----
; # calls
;     .option    push
;     .option    norelax
;     .option    norvc
;     addi    sp, sp, -16
;     sw    ra, 12(sp)
;     sw    s0, 8(sp)
;     mv    s0, a0
;     call    callee
;     jalr    s0
;     lw    ra, 12(sp)
;     lw    s0, 8(sp)
;     addi    sp, sp, 16
;     tail    callee
;     .option    pop
;
; # indirect_tail_call
;     .option    push
;     .option    norelax
;     .option    norvc
;     mv    t1, a0
;     jr    t1
;     .option    pop
;
; # variable_frame
;     .option    push
;     .option    norelax
;     .option    norvc
;     addi    sp, sp, -16
;     sw    ra, 12(sp)
;     sw    s0, 8(sp)
;     addi    s0, sp, 16
;     mv    a1, sp
;     sub    a2, a1, a0
;     andi    a0, a2, -16
;     mv    sp, a0
;     call    use
;     addi    sp, s0, -16
;     lw    ra, 12(sp)
;     lw    s0, 8(sp)
;     addi    sp, sp, 16
;     ret
;     .option    pop
;
; # unwind
;     .option    push
;     .option    norelax
;     .option    norvc
; .LBB10_16:
; .LBB10_0:
;     addi    sp, sp, -16
; .LBB10_32:
;     sw    ra, 12(sp)
; .LBB10_33:
;     call    callee
; .LBB10_10:
; .LBB10_4:
;     lw    ra, 12(sp)
;     addi    sp, sp, 16
; .LBB10_34:
;     ret
; .LBB10_3:
; .LBB10_35:
;     unimp
; .LBB10_17:
;     .option    pop
;
; # indirect_jump
;     .option    push
;     .option    norelax
;     .option    norvc
;     jr    a0
; .LBB11_1:
; .LBA11_0:
;     ebreak
;     li    a0, 1
;     ret
; .LBB11_2:
; .LBA11_1:
;     li    a0, 2
;     ret
;     .option    pop
;
; # return_address
;     .option    push
;     .option    norelax
;     .option    norvc
;     addi    sp, sp, -16
;     sw    ra, 12(sp)
;     sw    s0, 8(sp)
;     addi    s0, sp, 16
;     mv    a1, s0
;     lw    a0, -4(a1)
;     lw    ra, 12(sp)
;     lw    s0, 8(sp)
;     addi    sp, sp, 16
;     ret
;     .option    pop
;
; # thread_local
;     .option    push
;     .option    norelax
;     .option    norvc
;     lui    a0, %tprel_hi(own)
;     add    a0, a0, tp
;     addi    a0, a0, %tprel_lo(own)
;     ret
;     .option    pop
;
; # initial_exec
;     .option    push
;     .option    norelax
;     .option    norvc
;     mv    a1, tp
; .LBB14_17:
;     auipc    a2, %tls_ie_pcrel_hi(foreign)
;     lw    a2, %pcrel_lo(.LBB14_17)(a2)
;     add    a0, a2, a1
;     ret
;     .option    pop
;
; # global
;     .option    push
;     .option    norelax
;     .option    norvc
;     lui    a0, %hi(shared)
;     addi    a0, a0, %lo(shared)
;     ret
;     .option    pop
;
; # atomics
;     .option    push
;     .option    norelax
;     .option    norvc
;     fence    r, rw
;     amoadd.w    a2, a1, (a0)
;     fence    rw, w
; .LBB16_30:
;     lr.w    a3, (a0)
;     bne    a3, a2, .LBB16_31
;     sc.w    a4, a1, (a0)
;     bnez    a4, .LBB16_30
; .LBB16_31:
;     fence.tso
;     sw    zero, 0(a0)
;     fence    rw, rw
;     mv    a0, a2
;     ret
;     .option    pop
;
; # prefetch
;     .option    push
;     .option    norelax
;     .option    norvc
;     ret
;     .option    pop
;
; # cycles
;     .option    push
;     .option    norelax
;     .option    norvc
; .LBB18_14:
;     csrr    a1, 3200
;     rdcycle    a0
;     csrr    a2, 3200
;     bne    a1, a2, .LBB18_14
;     ret
;     .option    pop
;
; # rounding
;     .option    push
;     .option    norelax
;     .option    norvc
;     csrr    a2, 2
;     slli    a3, a2, 2
;     lui    a4, 66
;     addi    a4, a4, 769
;     srl    a5, a4, a3
;     andi    a1, a5, 7
;     slli    a6, a0, 2
;     srl    a7, a4, a6
;     andi    t1, a7, 7
;     fsrm    t2, t1
;     mv    a0, a1
;     ret
;     .option    pop
