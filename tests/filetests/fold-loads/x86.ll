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
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %0:general = ADD32_RM %3(tied), %4, 0, 0, 1  ; 4 bytes at Parameter through Pointer(0)+0, align 4
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # update
; slot0: Incoming(0), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     ADD8_MI %1, 0, 0, 1, 1  ; 1 bytes at Parameter through Pointer(0)+0, align 1
;     RET
;
; # compare
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = SET_IF_LOADED CMP8_MI, 7, %3, 0, 0, 1, -56  ; 1 bytes at Parameter through Pointer(0)+0, align 1
;     MOV8_MR %1, 0, 0, 1, %0  ; 1 bytes at Unknown, align 1
;     RET
;
; # store_between
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %5:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %4:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM %5, 0, 0, 1  ; 4 bytes at Parameter through Pointer(0)+0, align 4
;     MOV32_MI %4, 0, 0, 1, 0  ; 4 bytes at Parameter through Pointer(1)+0, align 4
;     %0:general = IMUL32_RM %2(tied), slot3, 0, 0, 1  ; 4 bytes at Constant, align 8
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # volatile
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %2:general = MOV32_RM %4, 0, 0, 1  ; volatile 4 bytes at Parameter through Pointer(0)+0, align 4
;     %0:general = ADD32_RM %2(tied), slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # narrower_than_user
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %2:xmm = MOVSS_XM %4, 0, 0, 1  ; 4 bytes at Parameter through Pointer(0)+0, align 4
;     %0:xmm = XORPS_XM %2(tied), 0, label0, 0, 1  ; 16 bytes at Constant, align 16
;     MOVSS_MX %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
