; Nearby large addresses come from one register, and need no extender each.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=share-extenders

@table = global [4 x i32] zeroinitializer

define void @fill(i32 %x) nounwind {
  store volatile i32 %x, ptr getelementptr (i8, ptr @table, i32 0)
  store volatile i32 %x, ptr getelementptr (i8, ptr @table, i32 4)
  store volatile i32 %x, ptr getelementptr (i8, ptr @table, i32 8)
  store volatile i32 %x, ptr getelementptr (i8, ptr @table, i32 12)
  ret void
}

; ---- expected output ----
; # fill
; bb0:
;     %0:word = COPY r0
;     %1:word = A2_tfrsi @table
;     S2_storeri_io %1, 0, %0  ; volatile 4 bytes at Global(0)+0, align 4
;     S2_storeri_io %1, 4, %0  ; volatile 4 bytes at Global(0)+4, align 4
;     S2_storeri_io %1, 8, %0  ; volatile 4 bytes at Global(0)+8, align 4
;     S2_storeri_io %1, 12, %0  ; volatile 4 bytes at Global(0)+12, align 4
;     PS_jmpret
