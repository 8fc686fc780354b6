; Integers of 128 bits and more.
; flags: -mtriple=x86_64 -stop-after=select

define i128 @sum(i128 %a, i128 %b) {
  %r = add i128 %a, %b
  ret i128 %r
}

define i128 @product(i128 %a, i128 %b) {
  %r = mul i128 %a, %b
  ret i128 %r
}

define i64 @low_halves(i128 %a, i128 %b, ptr %c) {
  %s = sub i128 %a, %b
  %p = mul i128 %s, %b
  %t = shl i128 %p, 64
  store i128 %t, ptr %c
  %r = trunc i128 %p to i64
  ret i64 %r
}

define i1 @less(i128 %a, i128 %b) {
  %r = icmp slt i128 %a, %b
  ret i1 %r
}

define void @chains(ptr %a, ptr %b) {
  %x = load i192, ptr %a
  %y = load i192, ptr %b
  %s = add i192 %x, %y
  %t = sub i192 %x, %y
  store i192 %s, ptr %a
  store i192 %t, ptr %b
  ret void
}

; ---- expected output ----
; # sum
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; slot4: Incoming(32), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %4:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %5:general = MOV64_RM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %6:general = MOV64_RM slot4, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general, %0:general = ADD128 %3(tied), %4(tied), %5, %6
;     MOV64_MR %1, 0, 0, 1, %2  ; 8 bytes at Unknown, align 16
;     MOV64_MR %1, 8, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # product
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; slot4: Incoming(32), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %9:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %7:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %8:general = MOV64_RM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %10:general = MOV64_RM slot4, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general, %3:general = MULTIPLY MUL64_R, %9, %8
;     %5:general = IMUL64_RR %9(tied), %10
;     %6:general = IMUL64_RR %7(tied), %8
;     %4:general = ADD64_RR %5(tied), %6
;     %0:general = ADD64_RR %3(tied), %4
;     MOV64_MR %1, 0, 0, 1, %2  ; 8 bytes at Unknown, align 16
;     MOV64_MR %1, 8, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # low_halves
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; slot4: Incoming(32), 8 bytes, align 16
; slot5: Incoming(40), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %5:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %4:general = MOV64_RM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %2:general = MOV64_RM slot5, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:general = SUB64_RR %5(tied), %4
;     %0:general = IMUL64_RR %3(tied), %4
;     MOV64_MI %2, 0, 0, 1, 0  ; 8 bytes at Parameter through Pointer(2)+0, align 16
;     MOV64_MR %2, 8, 0, 1, %0  ; 8 bytes at Parameter through Pointer(2)+8, align 8
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # less
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; slot4: Incoming(32), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %6:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV64_RM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %5:general = MOV64_RM slot4, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:general = SET_IF CMP64_RR, 2, %2, %3
;     %7:general, %8:general = WITH_CARRY SBB64_RR, 12, %6(tied), %5, %4
;     %0:general = COPY %8
;     MOV8_MR %1, 0, 0, 1, %0  ; 1 bytes at Unknown, align 1
;     RET
;
; # chains
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %5:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %1:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %18:general = MOV64_RM %5, 0, 0, 1  ; 8 bytes at Parameter through Pointer(0)+0, align 16
;     %15:general = MOV64_RM %5, 8, 0, 1  ; 8 bytes at Parameter through Pointer(0)+8, align 8
;     %10:general = MOV64_RM %5, 16, 0, 1  ; 8 bytes at Parameter through Pointer(0)+16, align 16
;     %17:general = MOV64_RM %1, 0, 0, 1  ; 8 bytes at Parameter through Pointer(1)+0, align 16
;     %14:general = MOV64_RM %1, 8, 0, 1  ; 8 bytes at Parameter through Pointer(1)+8, align 8
;     %9:general = MOV64_RM %1, 16, 0, 1  ; 8 bytes at Parameter through Pointer(1)+16, align 16
;     %7:general, %23:general = WITH_FLAG ADD64_RR, 2, %18(tied), %17
;     %6:general, %20:general = WITH_CARRY ADC64_RR, 2, %15(tied), %14, %23
;     %4:general, %22:general = WITH_CARRY ADC64_RR, 2, %10(tied), %9, %20
;     %3:general, %13:general = WITH_FLAG SUB64_RR, 2, %18(tied), %17
;     %2:general, %8:general = WITH_CARRY SBB64_RR, 2, %15(tied), %14, %13
;     %0:general, %12:general = WITH_CARRY SBB64_RR, 2, %10(tied), %9, %8
;     MOV64_MR %5, 0, 0, 1, %7  ; 8 bytes at Parameter through Pointer(0)+0, align 16
;     MOV64_MR %5, 8, 0, 1, %6  ; 8 bytes at Parameter through Pointer(0)+8, align 8
;     MOV64_MR %5, 16, 0, 1, %4  ; 8 bytes at Parameter through Pointer(0)+16, align 16
;     MOV64_MR %1, 0, 0, 1, %3  ; 8 bytes at Parameter through Pointer(1)+0, align 16
;     MOV64_MR %1, 8, 0, 1, %2  ; 8 bytes at Parameter through Pointer(1)+8, align 8
;     MOV64_MR %1, 16, 0, 1, %0  ; 8 bytes at Parameter through Pointer(1)+16, align 16
;     RET
