; BMI, BMI2 and LZCNT.
; flags: -mtriple=x86_64 -stop-after=select -mcpu=x86-64-v3

define i32 @low_bits(i32 %a, i32 %b) {
  %s = shl i32 1, %b
  %m = add i32 %s, -1
  %r = and i32 %a, %m
  ret i32 %r
}

define i32 @low_bits_again(i32 %a, i32 %b) {
  %s = shl i32 -1, %b
  %m = xor i32 %s, -1
  %r = and i32 %a, %m
  ret i32 %r
}

define i64 @many_low_bits(i64 %a) {
  %r = and i64 %a, 4503599627370495
  ret i64 %r
}

define i64 @clear_lowest(i64 %a) {
  %m = add i64 %a, -1
  %r = and i64 %a, %m
  ret i64 %r
}

define i64 @keep_lowest(i64 %a) {
  %m = sub i64 0, %a
  %r = and i64 %a, %m
  ret i64 %r
}

define i64 @up_to_lowest(i64 %a) {
  %m = add i64 %a, -1
  %r = xor i64 %a, %m
  ret i64 %r
}

define i32 @and_not(i32 %a, i32 %b) {
  %m = xor i32 %a, -1
  %r = and i32 %b, %m
  ret i32 %r
}

define i64 @shift(i64 %a, i64 %b) {
  %r = ashr i64 %a, %b
  ret i64 %r
}

define i32 @leading(i32 %a) {
  %r = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  ret i32 %r
}

define i64 @trailing(i64 %a) {
  %r = call i64 @llvm.cttz.i64(i64 %a, i1 false)
  ret i64 %r
}

define i32 @rotate_left(i32 %a) {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 5)
  ret i32 %r
}

define i64 @rotate_right(i64 %a) {
  %r = call i64 @llvm.fshr.i64(i64 %a, i64 %a, i64 5)
  ret i64 %r
}

; ---- expected output ----
; # low_bits
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %3:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %0:general = BZHI32_RRR %2, %3
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # low_bits_again
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %3:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %0:general = BZHI32_RRR %2, %3
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # many_low_bits
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:general = MOV32_RI 52
;     %0:general = BZHI64_RRR %2, %3
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # clear_lowest
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = BLSR64_RR %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # keep_lowest
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = BLSI64_RR %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # up_to_lowest
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = BLSMSK64_RR %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # and_not
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %3:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %0:general = ANDN32_RRR %2, %3
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # shift
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %0:general = SARX64_RRR %2, %3
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # leading
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %0:general = LZCNT32_RR %2
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # trailing
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = TZCNT64_RR %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # rotate_left
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %0:general = RORX32_RRI %2, 27
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # rotate_right
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = RORX64_RRI %2, 5
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
