; Calls, jumps, addresses and atomics.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -relocation-model=pic -stop-after=emit

@own = thread_local global i32 0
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
;     {
;         call callee
;         r16 = r0
;         memd(r29+#-16) = r17:16
;         allocframe(#8)
;     }
;     {
;         callr r16
;     }
;     {
;         jump callee
;         r17:16 = memd(r29+#0)
;         deallocframe
;     }
;
; # indirect_tail_call
;     {
;         r28 = r0
;         jumpr r0
;     }
;
; # variable_frame
;     {
;         allocframe(#0)
;     }
;     {
;         r1 = r29
;         r2 = sub(r29,r0)
;     }
;     {
;         r0 = and(r2,#-8)
;     }
;     {
;         call use
;         r29 = r0
;     }
;     {
;         dealloc_return
;     }
;
; # unwind
; .LBB9_13:
; .LBB9_18:
;     {
;         call callee
;         allocframe(#0)
;     }
; .LBB9_10:
;     {
;         dealloc_return
;     }
; .LBB9_3:
;     {
;         r1:0 = memd(##3134984174)
;     }
; .LBB9_14:
;
; # indirect_jump
;     {
;         jumpr r0
;     }
; .LBB10_1:
; .LBA10_0:
;     {
;         brkpt
;     }
;     {
;         r0 = #1
;         jumpr r31
;     }
; .LBB10_2:
; .LBA10_1:
;     {
;         r0 = #2
;         jumpr r31
;     }
;
; # return_address
;     {
;         r0 = r31
;         jumpr r31
;     }
;
; # thread_local
;     {
;         r1 = add(pc,##_GLOBAL_OFFSET_TABLE_@PCREL)
;         allocframe(#0)
;     }
;     {
;         r2 = ##own@GDGOT
;     }
;     {
;         call __tls_get_addr
;         r0 = add(r1,r2)
;     }
;     {
;         dealloc_return
;     }
;
; # global
;     {
;         r0 = add(pc,##.LG1_shared@PCREL)
;         jumpr r31
;     }
;
; # atomics
;     {
;         r2 = r1
;     }
;     {
;         barrier
;     }
; .LBB14_1:
;     {
;         r1 = memw_locked(r0)
;     }
;     {
;         r3 = add(r1,r2)
;     }
;     {
;         memw_locked(r0,p0) = r3
;     }
;     {
;         if (!p0) jump:nt .LBB14_1
;     }
;     {
;         barrier
;     }
; .LBB14_3:
;     {
;         r3 = memw_locked(r0)
;     }
;     {
;         p0 = cmp.eq(r3,r1)
;         if (!p0.new) jump:nt .LBB14_5
;     }
;     {
;         memw_locked(r0,p0) = r2
;     }
;     {
;         if (!p0) jump:nt .LBB14_3
;     }
; .LBB14_5:
;     {
;         barrier
;     }
;     {
;         memw(r0+#0) = #0
;     }
;     {
;         barrier
;     }
;     {
;         r0 = r1
;         jumpr r31
;     }
;
; # prefetch
;     {
;         dcfetch(r0+#0)
;     }
;     {
;         jumpr r31
;     }
;
; # cycles
;     {
;         r1:0 = c15:14
;     }
;     {
;         jumpr r31
;     }
;
; # rounding
;     {
;         r2 = usr
;     }
;     {
;         r3 = extractu(r2,#2,#22)
;     }
;     {
;         r1 = togglebit(r3,#0)
;     }
;     {
;         r4 = usr
;     }
;     {
;         r5 = and(r0,#3)
;         r7 = and(r4,##-12582913)
;     }
;     {
;         r6 = togglebit(r5,#0)
;     }
;     {
;         r7 |= asl(r6,#22)
;     }
;     {
;         usr = r7
;     }
;     {
;         r0 = r1
;         jumpr r31
;     }
