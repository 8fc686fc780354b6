; A thread-local variable is at a known distance from the thread pointer.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -relocation-model=static -stop-after=emit

@counter = internal thread_local global i32 0

define ptr @thread_pointer() nounwind {
  %1 = call ptr @llvm.threadlocal.address.p0(ptr @counter)
  ret ptr %1
}

; ---- expected output ----
; # thread_pointer
;     {
;         r1 = ugp
;     }
;     {
;         r2 = ##counter@TPREL
;     }
;     {
;         r0 = add(r1,r2)
;         jumpr r31
;     }
