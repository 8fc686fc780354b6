; Integer arithmetic, bits and extensions.
; flags: -mtriple=x86_64 -stop-after=select -mattr=+popcnt

define i32 @sum(i32 %a, i32 %b) {
  %s = shl i32 %b, 2
  %t = add i32 %a, %s
  %r = add i32 %t, 7
  ret i32 %r
}

define i64 @signs(i64 %a, i64 %b) {
  %n = sub i64 0, %a
  %c = xor i64 %b, -1
  %r = mul i64 %n, %c
  ret i64 %r
}

define i64 @far_bits(i64 %a) {
  %s = or i64 %a, 1099511627776
  %r = and i64 %s, -4398046511105
  ret i64 %r
}

define i64 @any_bits(i64 %a, i64 %b, i64 %c) {
  %m = shl i64 1, %b
  %s = or i64 %a, %m
  %n = shl i64 1, %c
  %o = xor i64 %n, -1
  %r = and i64 %s, %o
  ret i64 %r
}

define i32 @products(i32 %a, i32 %b) {
  %p = mul i32 %a, 45
  %q = mul i32 %b, 1000
  %r = sub i32 %p, %q
  ret i32 %r
}

define i64 @by_ten(i64 %a) {
  %r = udiv i64 %a, 10
  ret i64 %r
}

define i32 @divisions(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  %r = urem i32 %q, %b
  ret i32 %r
}

define i64 @masks(i64 %a, i64 %b, i64 %c, i64 %d) {
  %x = and i64 %a, 255
  %y = and i64 %b, 65535
  %z = and i64 %c, 4294967295
  %w = and i64 %d, 4294901760
  %s = mul i64 %x, %y
  %t = mul i64 %z, %w
  %r = xor i64 %s, %t
  ret i64 %r
}

define i64 @extensions(i32 %a, i32 %b, i32 %c, ptr %d) {
  %x = zext i32 %a to i64
  %y = sext i32 %b to i64
  %s = shl i32 %c, 24
  %t = ashr i32 %s, 24
  %z = sext i32 %t to i64
  %l = load i16, ptr %d
  %w = sext i16 %l to i64
  %p = mul i64 %x, %y
  %q = mul i64 %z, %w
  %r = xor i64 %p, %q
  ret i64 %r
}

define i32 @fields(i32 %a, i32 %b) {
  %s = shl i32 %a, 16
  %t = ashr i32 %s, 16
  %u = shl i32 %b, 27
  %v = ashr i32 %u, 27
  %r = shl i32 %t, %v
  ret i32 %r
}

define i32 @high_half(i64 %a) {
  %s = lshr i64 %a, 32
  %r = trunc i64 %s to i32
  ret i32 %r
}

define i32 @rotate(i32 %a, i32 %b) {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 %b)
  ret i32 %r
}

define i64 @funnel_left(i64 %a, i64 %b, i64 %c) {
  %r = call i64 @llvm.fshl.i64(i64 %a, i64 %b, i64 %c)
  ret i64 %r
}

define i64 @funnel_right(i64 %a, i64 %b, i64 %c) {
  %r = call i64 @llvm.fshr.i64(i64 %a, i64 %b, i64 %c)
  ret i64 %r
}

define i32 @swap(i32 %a) {
  %r = call i32 @llvm.bswap.i32(i32 %a)
  ret i32 %r
}

define i64 @ones(i64 %a) {
  %r = call i64 @llvm.ctpop.i64(i64 %a)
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

define i32 @magnitude(i32 %a) {
  %r = call i32 @llvm.abs.i32(i32 %a, i1 false)
  ret i32 %r
}

define i1 @overflows(i32 %a, i32 %b) {
  %s = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %r = extractvalue {i32, i1} %s, 1
  ret i1 %r
}

; ---- expected output ----
; # sum
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %3:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %0:general = LEA32_RM %2, 7, %3, 4
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # signs
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %5:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %4:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = NEG64_R %5(tied)
;     %3:general = NOT64_R %4(tied)
;     %0:general = IMUL64_RR %2(tied), %3
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # far_bits
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %2:general = BTS64_RI %3(tied), 40
;     %0:general = BTR64_RI %2(tied), 42
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # any_bits
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %5:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV64_RM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %2:general = BTS64_RR %4(tied), %5
;     %0:general = BTR64_RR %2(tied), %3
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # products
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %5:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %4:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %6:general = LEA32_RM %5, 0, %5, 8
;     %2:general = LEA32_RM %6, 0, %6, 4
;     %3:general = IMUL32_RRI %4, 1000
;     %0:general = SUB32_RR %2(tied), %3
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # by_ten
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:general = MOVABS64_RI -3689348814741910323
;     %5:general, %6:general = MULTIPLY MUL64_R, %3, %4
;     %2:general = COPY %6
;     %0:general = SHR64_RI %2(tied), 3
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # divisions
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %6:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %3:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %2:general, %8:general = DIVIDE IDIV32_R, %6, %3
;     %4:general, %5:general = DIVIDE DIV32_R, %2, %3
;     %0:general = COPY %5
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # masks
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; slot4: Incoming(32), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %11:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %10:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %9:general = MOV64_RM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %8:general = MOV64_RM slot4, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %6:general = MOVZXB32_RR %11
;     %7:general = MOVZXW32_RR %10
;     %4:general = MOV32_RR %9
;     %5:general = AND32_RI %8(tied), -65536
;     %2:general = IMUL64_RR %6(tied), %7
;     %3:general = IMUL64_RR %4(tied), %5
;     %0:general = XOR64_RR %2(tied), %3
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # extensions
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; slot3: Incoming(24), 4 bytes, align 8
; slot4: Incoming(32), 8 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %12:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %11:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %10:general = MOV32_RM slot3, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %9:general = MOV64_RM slot4, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %6:general = MOV32_RR %12
;     %7:general = MOVSXD64_RR %11
;     %4:general = MOVSXB64_RR %10
;     %8:general = MOVSXW32_RM %9, 0, 0, 1  ; 2 bytes at Parameter through Pointer(3)+0, align 2
;     %5:general = MOVSXW64_RR %8
;     %2:general = IMUL64_RR %6(tied), %7
;     %3:general = IMUL64_RR %4(tied), %5
;     %0:general = XOR64_RR %2(tied), %3
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # fields
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %6:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %4:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %3:general = MOVSXW32_RR %6
;     %5:general = SHL32_RI %4(tied), 27
;     %2:general = SAR32_RI %5(tied), 27
;     %0:general = BY_COUNT SHL32_RC, %3, %2
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # high_half
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = SHR64_RI %2(tied), 32
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # rotate
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %2:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %0:general = BY_COUNT ROL32_RC, %3, %2
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # funnel_left
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %4:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = BY_COUNT SHLD64_RRC, %3, %4, %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # funnel_right
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; slot2: Incoming(16), 8 bytes, align 16
; slot3: Incoming(24), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %4:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:general = MOV64_RM slot2, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot3, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = BY_COUNT SHRD64_RRC, %3, %4, %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # swap
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %0:general = BSWAP32_R %2(tied)
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # ones
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %0:general = POPCNT64_RR %2
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # leading
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %2:general = MOV32_RI 63
;     %4:general = BSR32_RR %2(tied), %3
;     %0:general = XOR32_RI %4(tied), 31
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # trailing
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 8 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV64_RM slot1, 0, 0, 1  ; 8 bytes at Constant, align 8
;     %3:general = MOV32_RI 64
;     %0:general = TZCNT64_RR %2, %3(tied)
;     MOV64_MR %1, 0, 0, 1, %0  ; 8 bytes at Unknown, align 8
;     RET
;
; # magnitude
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %2:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %3:general = NEG32_R %2(tied)
;     %0:general = MOVE32_IF CMP32_RI, 8, %3(tied), %2, %3, 0
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Unknown, align 4
;     RET
;
; # overflows
; slot0: Incoming(0), 8 bytes, align 16
; slot1: Incoming(8), 4 bytes, align 8
; slot2: Incoming(16), 4 bytes, align 16
; bb0:
;     %1:general = MOV64_RM slot0, 0, 0, 1  ; 8 bytes at Constant, align 16
;     %3:general = MOV32_RM slot1, 0, 0, 1  ; 4 bytes at Constant, align 8
;     %2:general = MOV32_RM slot2, 0, 0, 1  ; 4 bytes at Constant, align 16
;     %4:general, %5:general = WITH_FLAG ADD32_RR, 0, %3(tied), %2
;     %0:general = COPY %5
;     MOV8_MR %1, 0, 0, 1, %0  ; 1 bytes at Unknown, align 1
;     RET
