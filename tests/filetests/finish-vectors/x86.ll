; High halves are cleared before a call or a return, unless that passes a vector of 256 bits.
; flags: -mtriple=x86_64 -mcpu=x86-64-v3 -stop-after=finish-vectors

declare void @plain()

define <4 x i32> @narrow(<8 x i32> %a) nounwind {
  %sum = add <8 x i32> %a, splat (i32 -1)
  %low = shufflevector <8 x i32> %sum, <8 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  ret <4 x i32> %low
}

define <8 x i32> @wide(ptr %p) nounwind {
  store <8 x i32> zeroinitializer, ptr %p
  call void @plain()
  ret <8 x i32> splat (i32 -1)
}

; ---- expected output ----
; # narrow
; bb0:
;     ymm1 = PCMPEQD_YY ymm1, ymm1
;     ymm0 = PADDD_YY ymm0, ymm1
;     VZEROUPPER
;     RET xmm0
;
; # wide
; bb0:
;     PUSH64_R rax
;     xmm0 = XORPS_XX xmm0, xmm0
;     MOVUPS_MY rdi, 0, 0, 1, ymm0  ; 32 bytes at Parameter through Pointer(0)+0, align 32
;     VZEROUPPER
;     CALL @plain
;     ymm0 = PCMPEQD_YY ymm0, ymm0
;     rcx = POP64_R
;     RET ymm0
