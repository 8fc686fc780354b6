; Moves on one edge take `xmm3` and `ymm3` for one place. The checker sees to that.
; flags: -mtriple=x86_64 -mcpu=x86-64-v3 -stop-after=regalloc

define void @f(ptr %p, i1 %c, i1 %d) nounwind {
entry:
  %a0 = load volatile <8 x i32>, ptr %p
  %a1 = load volatile <4 x i32>, ptr %p
  %a2 = load volatile <4 x i32>, ptr %p
  %a3 = load volatile <4 x i32>, ptr %p
  %a4 = load volatile <8 x i32>, ptr %p
  %a5 = load volatile <8 x i32>, ptr %p
  %a6 = load volatile <4 x i32>, ptr %p
  br label %loop
loop:
  %v0 = phi <8 x i32> [%a0, %entry], [%m0, %join]
  %v1 = phi <4 x i32> [%a1, %entry], [%m1, %join]
  %v2 = phi <4 x i32> [%a2, %entry], [%m2, %join]
  %v3 = phi <4 x i32> [%a3, %entry], [%m3, %join]
  %v4 = phi <8 x i32> [%a4, %entry], [%m4, %join]
  %v5 = phi <8 x i32> [%a5, %entry], [%m5, %join]
  %v6 = phi <4 x i32> [%a6, %entry], [%m6, %join]
  br i1 %c, label %side, label %join
side:
  call void @g()
  %b2 = load volatile <4 x i32>, ptr %p
  br label %join
join:
  %m0 = phi <8 x i32> [%v4, %loop], [%v4, %side]
  %m1 = phi <4 x i32> [%v2, %loop], [%v3, %side]
  %m2 = phi <4 x i32> [%v3, %loop], [%b2, %side]
  %m3 = phi <4 x i32> [%v2, %loop], [%v6, %side]
  %m4 = phi <8 x i32> [%v0, %loop], [%v5, %side]
  %m5 = phi <8 x i32> [%v4, %loop], [%v4, %side]
  %m6 = phi <4 x i32> [%v3, %loop], [%v6, %side]
  br i1 %d, label %loop, label %exit
exit:
  store volatile <8 x i32> %m0, ptr %p
  store volatile <4 x i32> %m1, ptr %p
  store volatile <4 x i32> %m2, ptr %p
  store volatile <4 x i32> %m3, ptr %p
  store volatile <8 x i32> %m4, ptr %p
  store volatile <8 x i32> %m5, ptr %p
  store volatile <4 x i32> %m6, ptr %p
  ret void
}

declare void @g()

; ---- expected output ----
; # f
; slot0: Spill, 16 bytes, align 16
; slot1: Spill, 32 bytes, align 16
; slot2: Spill, 32 bytes, align 16
; slot3: Spill, 16 bytes, align 16
; bb0:  ; to bb1 (100%)
;     rbx = MOV64_RR rdi
;     rbp = MOV64_RR rsi
;     r14 = MOV64_RR rdx
;     ymm5 = MOVUPS_YM rdi, 0, 0, 1  ; volatile 32 bytes at Parameter through Pointer(0)+0, align 32
;     xmm0 = MOVUPS_XM rdi, 0, 0, 1  ; volatile 16 bytes at Parameter through Pointer(0)+0, align 16
;     xmm4 = MOVUPS_XM rdi, 0, 0, 1  ; volatile 16 bytes at Parameter through Pointer(0)+0, align 16
;     xmm1 = MOVUPS_XM rdi, 0, 0, 1  ; volatile 16 bytes at Parameter through Pointer(0)+0, align 16
;     ymm0 = MOVUPS_YM rdi, 0, 0, 1  ; volatile 32 bytes at Parameter through Pointer(0)+0, align 32
;     ymm3 = MOVUPS_YM rdi, 0, 0, 1  ; volatile 32 bytes at Parameter through Pointer(0)+0, align 32
;     xmm2 = MOVUPS_XM rdi, 0, 0, 1  ; volatile 16 bytes at Parameter through Pointer(0)+0, align 16
;     MOVUPS_MX slot3, 0, 0, 1, xmm2  ; 16 bytes at Private(3)+0, align 16
;     MOVUPS_MY slot2, 0, 0, 1, ymm3  ; 32 bytes at Private(2)+0, align 32
;     JMP bb1
; bb1:  ; to bb2 (50%), bb5 (50%)
;     BRANCH_IF TEST8_RI, not_equal, rbp, 1, bb2
;     JMP bb5
; bb2:  ; to bb3 (100%)
;     MOVUPS_MY slot1, 0, 0, 1, ymm0  ; 32 bytes at Private(1)+0, align 32
;     MOVUPS_MX slot0, 0, 0, 1, xmm1  ; 16 bytes at Private(0)+0, align 16
;     CALL @g
;     xmm4 = MOVUPS_XM rbx, 0, 0, 1  ; volatile 16 bytes at Parameter through Pointer(0)+0, align 16
;     ymm3 = MOVUPS_YM slot2, 0, 0, 1  ; 32 bytes at Private(2)+0, align 32
;     ymm0 = MOVUPS_YM slot1, 0, 0, 1  ; 32 bytes at Private(1)+0, align 32
;     xmm5 = MOVUPS_XM slot0, 0, 0, 1  ; 16 bytes at Private(0)+0, align 16
;     xmm1 = MOVUPS_XM slot3, 0, 0, 1  ; 16 bytes at Private(3)+0, align 16
;     JMP bb3
; bb3:  ; to bb6 (94%), bb4 (6%)
;     BRANCH_IF TEST8_RI, not_equal, r14, 1, bb6
;     JMP bb4
; bb4:
;     xmm2 = MOVUPS_XM slot3, 0, 0, 1  ; 16 bytes at Private(3)+0, align 16
;     MOVUPS_MY rbx, 0, 0, 1, ymm0  ; volatile 32 bytes at Parameter through Pointer(0)+0, align 32
;     MOVUPS_MX rbx, 0, 0, 1, xmm5  ; volatile 16 bytes at Parameter through Pointer(0)+0, align 16
;     MOVUPS_MX rbx, 0, 0, 1, xmm4  ; volatile 16 bytes at Parameter through Pointer(0)+0, align 16
;     MOVUPS_MX rbx, 0, 0, 1, xmm1  ; volatile 16 bytes at Parameter through Pointer(0)+0, align 16
;     MOVUPS_MY rbx, 0, 0, 1, ymm3  ; volatile 32 bytes at Parameter through Pointer(0)+0, align 32
;     MOVUPS_MY rbx, 0, 0, 1, ymm0  ; volatile 32 bytes at Parameter through Pointer(0)+0, align 32
;     MOVUPS_MX rbx, 0, 0, 1, xmm2  ; volatile 16 bytes at Parameter through Pointer(0)+0, align 16
;     RET
; bb5:  ; to bb3 (100%)
;     ymm3 = MOVAPS_YY ymm5
;     xmm5 = MOVAPS_XX xmm4
;     MOVUPS_MX slot3, 0, 0, 1, xmm1  ; 16 bytes at Private(3)+0, align 16
;     xmm2 = MOVAPS_XX xmm4
;     xmm4 = MOVAPS_XX xmm1
;     xmm1 = MOVAPS_XX xmm2
;     JMP bb3
; bb6:  ; to bb1 (100%)
;     ymm5 = MOVAPS_YY ymm0
;     MOVUPS_MY slot2, 0, 0, 1, ymm0  ; 32 bytes at Private(2)+0, align 32
;     ymm0 = MOVAPS_YY ymm3
;     JMP bb1
