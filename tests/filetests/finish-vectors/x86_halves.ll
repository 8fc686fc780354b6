; The readers of a low half read it where it is.
; flags: -mtriple=x86_64 -mcpu=x86-64-v3 -stop-after=finish-vectors

define <16 x i32> @extend(<16 x i16> %words) nounwind {
  %wide = sext <16 x i16> %words to <16 x i32>
  ret <16 x i32> %wide
}

define <16 x i16> @clamp(<16 x i32> %wide) nounwind {
  %raised = call <16 x i32> @llvm.smax(<16 x i32> %wide, <16 x i32> splat (i32 -32768))
  %clamped = call <16 x i32> @llvm.smin(<16 x i32> %raised, <16 x i32> splat (i32 32767))
  %words = trunc <16 x i32> %clamped to <16 x i16>
  ret <16 x i16> %words
}

; ---- expected output ----
; # extend
; bb0:
;     ymm1 = PMOVSXWD_YX xmm0
;     xmm0 = VEXTRACTF128_XYI ymm0, 1
;     ymm2 = PMOVSXWD_YX xmm0
;     ymm0 = MOVAPS_YY ymm1
;     ymm1 = MOVAPS_YY ymm2
;     RET ymm0, ymm1
;
; # clamp
; bb0:
;     ymm0 = PACKSSDW_YY ymm0, ymm1
;     ymm0 = VPERMQ_YYI ymm0, 216
;     RET ymm0
