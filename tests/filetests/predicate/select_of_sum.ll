; A sum that only a select uses is done under its predicate.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=predicate

define i32 @chosen(i32 %x, i32 %y, i32 %z) nounwind {
  %1 = icmp slt i32 %x, 10
  %2 = add i32 %x, %y
  %3 = select i1 %1, i32 %2, i32 %z
  ret i32 %3
}

; ---- expected output ----
; # chosen
; bb0:
;     %3:word = COPY r0
;     %5:word = COPY r1
;     %2:word = COPY r2
;     %4:predicate = C2_cmpgti %3, 9
;     %0:word = A2_paddf %4, %3, %5, %2(tied)
;     r0 = COPY %0
;     PS_jmpret r0
