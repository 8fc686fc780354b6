; In a loop, two independent chains of products are interleaved.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=schedule

define void @chains(ptr %m, i32 %x, i32 %y) nounwind {
entry:
  br label %loop
loop:
  %a = phi i32 [ %x, %entry ], [ %a3, %loop ]
  %b = phi i32 [ %y, %entry ], [ %b3, %loop ]
  %a1 = mul i32 %a, %a
  %a2 = mul i32 %a1, %a1
  %a3 = mul i32 %a2, %a2
  %b1 = mul i32 %b, %b
  %b2 = mul i32 %b1, %b1
  %b3 = mul i32 %b2, %b2
  %is_same = icmp eq i32 %a3, %b3
  br i1 %is_same, label %done, label %loop
done:
  ret void
}

; ---- expected output ----
; # chains
; bb0:  ; to bb1 (100%)
;     %10:word = COPY r1
;     %9:word = COPY r2
;     J2_jump bb1
; bb1:  ; to bb2 (6%), bb1 (94%)
;     %8:word = PHI %0, bb1, %10, bb0
;     %5:word = PHI %1, bb1, %9, bb0
;     %7:word = M2_mpyi %8, %8
;     %4:word = M2_mpyi %5, %5
;     %6:word = M2_mpyi %7, %7
;     %3:word = M2_mpyi %4, %4
;     %0:word = M2_mpyi %6, %6
;     %1:word = M2_mpyi %3, %3
;     %2:predicate = C2_cmpeq %0, %1
;     J2_jumpt %2, bb2
;     J2_jump bb1
; bb2:
;     PS_jmpret
