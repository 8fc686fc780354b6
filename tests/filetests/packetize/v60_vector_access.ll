; On v60 an HVX access stays out of the packet of a return or an indirect call.
; flags: -mtriple=hexagon -mcpu=hexagonv60 -mattr=+hvxv60,+hvx-length128b -stop-after=packetize

define void @leaf(ptr %m, <32 x i32> %x) nounwind {
  store <32 x i32> %x, ptr %m, align 128
  ret void
}

define void @indirect(ptr %m, <32 x i32> %x, ptr %callee) nounwind {
  store <32 x i32> %x, ptr %m, align 128
  call void %callee()
  ret void
}

; ---- expected output ----
; # leaf
;     {
;         vmem(r0+#0) = v0
;     }
;     {
;         jumpr r31
;     }
;
; # indirect
;     {
;         allocframe(#0)
;     }
;     {
;         vmem(r0+#0) = v0
;     }
;     {
;         callr r1
;     }
;     {
;         dealloc_return
;     }
