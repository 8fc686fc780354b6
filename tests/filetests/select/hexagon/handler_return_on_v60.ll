; There is no framekey to scramble the handler with.
; flags: -mtriple=hexagon -mcpu=hexagonv60 -stop-after=emit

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
;         memd(r29+#0) = r3:2
;     }
;     {
;         memw(r30+#4) = r1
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
