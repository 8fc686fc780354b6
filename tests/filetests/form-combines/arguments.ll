; Two constants for neighbouring registers take one instruction.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=form-combines

declare void @callee(i32, i32)

define void @pass() nounwind {
  tail call void @callee(i32 100, i32 -100)
  ret void
}

; ---- expected output ----
; # pass
; bb0:
;     r1:0 = A2_combineii -100, 100
;     PS_tailcall_i @callee, r0, r1
