; The sum and the splat run on just the lanes that the store writes.
; flags: -mtriple=riscv64 -mattr=+m,+v -stop-after=shorten-lengths

define void @stored(ptr %p, i32 zeroext %n, i32 %x) {
  %loaded = call <vscale x 2 x i32> @llvm.vp.load(ptr %p, <vscale x 2 x i1> splat (i1 true), i32 %n)
  %quotient = udiv <vscale x 2 x i32> splat (i32 100), %loaded
  call void @llvm.vp.store(<vscale x 2 x i32> %quotient, ptr %p, <vscale x 2 x i1> splat (i1 true), i32 %n)
  ret void
}

; Another user reads every lane.
define void @also_whole(ptr %p, ptr %q, i32 zeroext %n) {
  %steps = call <vscale x 2 x i32> @llvm.stepvector()
  call void @llvm.vp.store(<vscale x 2 x i32> %steps, ptr %p, <vscale x 2 x i1> splat (i1 true), i32 %n)
  store <vscale x 2 x i32> %steps, ptr %q
  ret void
}

; ---- expected output ----
; # stored
; bb0:
;     %1:integer = COPY a0
;     %0:integer = COPY a1
;     %4:vector = vle 25, %0, 0, %1  ; 1073741824 bytes at Parameter through Pointer(0)+0, align 4
;     %5:integer = LI 100
;     %3:vector = vmv 25, %0, 0, %5
;     %2:vector = vdivu 25, %0, 0, %3, %4
;     vse 25, %0, 0, %1, %2  ; 1073741824 bytes at Parameter through Pointer(0)+0, align 4
;     RET
;
; # also_whole
; bb0:
;     %3:integer = COPY a0
;     %0:integer = COPY a1
;     %2:integer = COPY a2
;     %1:vector = vid.v 25, -1, 0
;     vse 25, %2, 0, %3, %1  ; 1073741824 bytes at Parameter through Pointer(0)+0, align 4
;     vse 25, -1, 0, %0, %1  ; 1073741824 bytes at Parameter through Pointer(1)+0, align 8
;     RET
