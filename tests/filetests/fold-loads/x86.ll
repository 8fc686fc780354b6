; A load joins its user, unless a store in between may change what it reads.
; flags: -mtriple=x86_64 -stop-after=fold-loads

define i32 @sum(ptr %a, i32 %b) {
  %x = load i32, ptr %a
  %r = add i32 %x, %b
  ret i32 %r
}

define void @update(ptr %a) {
  %x = load i8, ptr %a
  %s = add i8 %x, 1
  store i8 %s, ptr %a
  ret void
}

define i1 @compare(ptr %a) {
  %x = load i8, ptr %a
  %r = icmp ugt i8 %x, 200
  ret i1 %r
}

define i32 @store_between(ptr %a, ptr %b, i32 %c) {
  %x = load i32, ptr %a
  store i32 0, ptr %b
  %r = mul i32 %x, %c
  ret i32 %r
}

define i32 @volatile(ptr %a, i32 %b) {
  %x = load volatile i32, ptr %a
  %r = add i32 %x, %b
  ret i32 %r
}

define float @narrower_than_user(ptr %a) {
  %x = load float, ptr %a
  %r = fneg float %x
  ret float %r
}

; ---- expected output ----
; # sum
; bb0:
;     %3:general = COPY rdi
;     %2:general = COPY rsi
;     %0:general = ADD32_RM %2(tied), %3, 0, 0, 1  ; 4 bytes at Parameter through Pointer(0)+0, align 4
;     rax = COPY %0
;     RET rax
;
; # update
; bb0:
;     %1:general = COPY rdi
;     ADD8_MI %1, 0, 0, 1, 1  ; 1 bytes at Parameter through Pointer(0)+0, align 1
;     RET
;
; # compare
; bb0:
;     %2:general = COPY rdi
;     %0:general = SET_IF_LOADED CMP8_MI, above, %2, 0, 0, 1, -56  ; 1 bytes at Parameter through Pointer(0)+0, align 1
;     rax = COPY %0
;     RET rax
;
; # store_between
; bb0:
;     %4:general = COPY rdi
;     %3:general = COPY rsi
;     %2:general = COPY rdx
;     %1:general = MOV32_RM %4, 0, 0, 1  ; 4 bytes at Parameter through Pointer(0)+0, align 4
;     MOV32_MI %3, 0, 0, 1, 0  ; 4 bytes at Parameter through Pointer(1)+0, align 4
;     %0:general = IMUL32_RR %1(tied), %2
;     rax = COPY %0
;     RET rax
;
; # volatile
; bb0:
;     %3:general = COPY rdi
;     %2:general = COPY rsi
;     %1:general = MOV32_RM %3, 0, 0, 1  ; volatile 4 bytes at Parameter through Pointer(0)+0, align 4
;     %0:general = ADD32_RR %1(tied), %2
;     rax = COPY %0
;     RET rax
;
; # narrower_than_user
; bb0:
;     %3:general = COPY rdi
;     %1:xmm = MOVSS_XM %3, 0, 0, 1  ; 4 bytes at Parameter through Pointer(0)+0, align 4
;     %0:xmm = XORPS_XM %1(tied), 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     xmm0 = COPY %0
;     RET xmm0
