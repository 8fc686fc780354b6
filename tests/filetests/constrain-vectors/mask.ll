; The mask goes to `v0` once, the old lanes are tied, and an extension may overlap no source.
; flags: -mtriple=riscv64 -mattr=+m,+v -stop-after=constrain-vectors

define <4 x i64> @masked(<4 x i32> %a, <4 x i32> %b) {
  %less = icmp slt <4 x i32> %a, %b
  %sum = add <4 x i32> %a, %b
  %chosen = select <4 x i1> %less, <4 x i32> %sum, <4 x i32> %a
  %merged = select <4 x i1> %less, <4 x i32> %b, <4 x i32> %chosen
  %wide = sext <4 x i32> %merged to <4 x i64>
  ret <4 x i64> %wide
}

; ---- expected output ----
; # masked
; bb0:
;     %5:vector = COPY v8
;     %4:vector = COPY v9
;     SET_MODE 225, 4
;     %2:vector = vmslt 25, 0, 0, %5, %4
;     v0 = COPY %2
;     %3:vector = vadd 225, 0, v0, %5, %4, %5(tied)
;     %1:vector, v0 = vmerge 25, 0, v0, %3, %4
;     SET_MODE 35
;     %0(early):vector2 = vsext.vf2 35, 0, 0, %1
;     v8 = COPY %0
;     RET v8
