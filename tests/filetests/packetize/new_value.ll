; A store takes the sum from its own packet.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=packetize

define void @stored(ptr %m, i32 %x, i32 %y) nounwind {
  %1 = add i32 %x, %y
  store i32 %1, ptr %m
  ret void
}

; ---- expected output ----
; # stored
;     {
;         r3 = add(r1,r2)
;         jumpr r31
;         memw(r0+#0) = r3.new
;     }
