; The handler takes the place of the return address, and is scrambled like it.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=emit

define void @return_to_handler(i32 %offset, ptr %handler) nounwind {
  call void @llvm.eh.return.i32(i32 %offset, ptr %handler)
  unreachable
}

; ---- expected output ----
; # return_to_handler
;     {
;         r28 = r0
;         memd(r29+#-16) = r17:16
;         allocframe(#64)
;     }
;     {
;         memd(r29+#48) = r19:18
;         memd(r29+#40) = r21:20
;     }
;     {
;         memd(r29+#32) = r23:22
;         memd(r29+#24) = r25:24
;     }
;     {
;         memd(r29+#16) = r27:26
;         memd(r29+#8) = r1:0
;     }
;     {
;         r2 = framekey
;         memd(r29+#0) = r3:2
;     }
;     {
;         r3 = xor(r1,r2)
;         memw(r30+#4) = r3.new
;     }
;     {
;         r17:16 = memd(r29+#56)
;         r19:18 = memd(r29+#48)
;     }
;     {
;         r21:20 = memd(r29+#40)
;         r23:22 = memd(r29+#32)
;     }
;     {
;         r25:24 = memd(r29+#24)
;         r27:26 = memd(r29+#16)
;     }
;     {
;         r1:0 = memd(r29+#8)
;         r3:2 = memd(r29+#0)
;     }
;     {
;         deallocframe
;     }
;     {
;         r29 = add(r29,r28)
;         jumpr r31
;     }
