; One setting serves the whole loop, and so stands before it.
; flags: -mtriple=riscv64 -mattr=+m,+v -stop-after=set-modes

define void @hoisted(ptr %p, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %old = load <4 x i32>, ptr %at
  %new = add <4 x i32> %old, splat (i32 1)
  store <4 x i32> %new, ptr %at
  %next = getelementptr <4 x i32>, ptr %at, i32 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A change of the width keeps the length, and a call forgets both.
define void @changes(ptr %p, ptr %f) {
  %bytes = load <4 x i8>, ptr %p
  %next = add <4 x i8> %bytes, splat (i8 1)
  %words = sext <4 x i8> %next to <4 x i32>
  store <4 x i32> %words, ptr %p
  call void %f()
  store <4 x i32> %words, ptr %p
  ret void
}

; ---- expected output ----
; # hoisted
; bb0:  ; to bb1 (100%)
;     %5:integer = COPY a0
;     %0:integer = COPY a1
;     SET_MODE 25, 4
;     J bb1
; bb1:  ; to bb1 (94%), bb2 (6%)
;     %2:integer = PHI %1, bb1, %5, bb0
;     %4:vector = vle 25, 0, 0, %2  ; 16 bytes at Parameter through Pointer(13)+0, align 16
;     %3:vector = vadd 25, 0, 0, %4, 1
;     vse 25, 0, 0, %2, %3  ; 16 bytes at Parameter through Pointer(13)+0, align 16
;     %1:integer = addi %2, 16
;     bne %1, %0, bb1
;     J bb2
; bb2:
;     RET
;
; # changes
; bb0:
;     %0:integer = COPY a0
;     %2:integer = COPY a1
;     SET_MODE 5, 4
;     %4:vector = vle 5, 0, 0, %0  ; 4 bytes at Parameter through Pointer(0)+0, align 4
;     %3:vector = vadd 5, 0, 0, %4, 1
;     SET_MODE 25
;     %1:vector = vsext.vf4 25, 0, 0, %3
;     vse 25, 0, 0, %0, %1  ; 16 bytes at Parameter through Pointer(0)+0, align 16
;     CALL %2
;     SET_MODE 5, 4
;     vse 25, 0, 0, %0, %1  ; 16 bytes at Parameter through Pointer(0)+0, align 16
;     RET
