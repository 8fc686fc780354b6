; A load of 256 bits becomes two if only its halves are used, and stays if it is volatile.
; flags: -mtriple=x86_64 -mcpu=x86-64-v3 -stop-after=split-loads

define void @halves(ptr %p, ptr %q) {
  %words = load <16 x i16>, ptr %p
  %wide = sext <16 x i16> %words to <16 x i32>
  store <16 x i32> %wide, ptr %q
  ret void
}

define void @whole(ptr %p, ptr %q) {
  %words = load volatile <16 x i16>, ptr %p
  %wide = sext <16 x i16> %words to <16 x i32>
  store <16 x i32> %wide, ptr %q
  ret void
}

; ---- expected output ----
; # halves
; bb0:
;     %6:general = COPY rdi
;     %1:general = COPY rsi
;     %5:xmm = MOVUPS_XM %6, 0, 0, 1  ; 16 bytes at Parameter through Pointer(0)+0, align 32
;     %3:xmm = MOVUPS_XM %6, 16, 0, 1  ; 16 bytes at Parameter through Pointer(0)+16, align 16
;     %2:ymm = PMOVSXWD_YX %5
;     %0:ymm = PMOVSXWD_YX %3
;     MOVUPS_MY %1, 0, 0, 1, %2  ; 32 bytes at Parameter through Pointer(1)+0, align 64
;     MOVUPS_MY %1, 32, 0, 1, %0  ; 32 bytes at Parameter through Pointer(1)+32, align 32
;     RET
;
; # whole
; bb0:
;     %6:general = COPY rdi
;     %1:general = COPY rsi
;     %4:ymm = MOVUPS_YM %6, 0, 0, 1  ; volatile 32 bytes at Parameter through Pointer(0)+0, align 32
;     %5:xmm = LOW_HALF %4
;     %2:ymm = PMOVSXWD_YX %5
;     %3:xmm = VEXTRACTF128_XYI %4, 1
;     %0:ymm = PMOVSXWD_YX %3
;     MOVUPS_MY %1, 0, 0, 1, %2  ; 32 bytes at Parameter through Pointer(1)+0, align 64
;     MOVUPS_MY %1, 32, 0, 1, %0  ; 32 bytes at Parameter through Pointer(1)+32, align 32
;     RET
