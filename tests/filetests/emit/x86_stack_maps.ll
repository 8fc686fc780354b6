; A site takes exactly the bytes that it sets aside.
; flags: -mtriple=x86_64-linux-gnu -stop-after=emit

define void @sites(i64 %live) nounwind {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 3, i64 %live)
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 2, i32 15, ptr inttoptr (i64 4096 to ptr), i32 1, i64 %live)
  ret void
}

; ---- expected output ----
; # sites
;     pushq    %rax
; .LBB0_4:
;     .byte    0xf
;     .byte    0x1f
;     .byte    0x0
; .LBB0_2:
;     movabsq    $4096, %r11
;     callq    *%r11
;     .byte    0x66
;     .byte    0x90
;     popq    %rcx
;     retq
