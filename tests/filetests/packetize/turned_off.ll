; Without the packetizer, each instruction has a packet of its own.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -disable-pass=packetize -stop-after=emit

define void @stored(ptr %m, i32 %x, i32 %y) nounwind {
  %1 = add i32 %x, %y
  store i32 %1, ptr %m
  ret void
}

; ---- expected output ----
; # stored
;     {
;         r3 = add(r1,r2)
;     }
;     {
;         memw(r0+#0) = r3
;     }
;     {
;         jumpr r31
;     }
