; A branch to a lone return becomes a conditional return.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=conditional-returns

declare void @callee()

define void @early(i32 %x) nounwind {
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %done, label %work
work:
  call void @callee()
  ret void
done:
  ret void
}

; ---- expected output ----
; # early
; bb0:  ; to bb2 (62%)
;     p0 = C2_cmpeqi r0, 0
;     PS_jmprett p0
;     J2_jump bb2
; bb2:
;     S2_allocframe 0
;     J2_call @callee
;     L4_return
