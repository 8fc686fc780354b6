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

define i32 @scaled_field(i32 %a) {
  %s = lshr i32 %a, 7
  %m = and i32 %s, 255
  %r = shl i32 %m, 4
  ret i32 %r
}

define i64 @word_sum(i64 %a) {
  %s = shl i64 %a, 32
  %t = add i64 %s, 4294967296
  %r = ashr i64 %t, 32
  ret i64 %r
}

define i32 @high_nibble(i8 zeroext %a) {
  %x = zext i8 %a to i32
  %r = and i32 %x, 240
  ret i32 %r
}

define i64 @product_of_samples(ptr %a, ptr %b) {
  %l = load i16, ptr %a
  %m = load i16, ptr %b
  %x = sext i16 %l to i32
  %y = sext i16 %m to i32
  %p = mul i32 %x, %y
  %r = sext i32 %p to i64
  ret i64 %r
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
; bb0:
;     %1:general = COPY rdi
;     %2:general = COPY rsi
;     %0:general = LEA32_RM %1, 7, %2, 4
;     rax = COPY %0
;     RET rax
;
; # signs
; bb0:
;     %4:general = COPY rdi
;     %3:general = COPY rsi
;     %1:general = NEG64_R %4(tied)
;     %2:general = NOT64_R %3(tied)
;     %0:general = IMUL64_RR %1(tied), %2
;     rax = COPY %0
;     RET rax
;
; # far_bits
; bb0:
;     %2:general = COPY rdi
;     %1:general = BTS64_RI %2(tied), 40
;     %0:general = BTR64_RI %1(tied), 42
;     rax = COPY %0
;     RET rax
;
; # any_bits
; bb0:
;     %3:general = COPY rdi
;     %4:general = COPY rsi
;     %2:general = COPY rdx
;     %1:general = BTS64_RR %3(tied), %4
;     %0:general = BTR64_RR %1(tied), %2
;     rax = COPY %0
;     RET rax
;
; # products
; bb0:
;     %4:general = COPY rdi
;     %3:general = COPY rsi
;     %5:general = LEA32_RM %4, 0, %4, 8
;     %1:general = LEA32_RM %5, 0, %5, 4
;     %2:general = IMUL32_RRI %3, 1000
;     %0:general = SUB32_RR %1(tied), %2
;     rax = COPY %0
;     RET rax
;
; # by_ten
; bb0:
;     %3:general = COPY rdi
;     %2:general = MOVABS64_RI -3689348814741910323
;     %4:general, %5:general = MULTIPLY MUL64_R, %2, %3
;     %1:general = COPY %5
;     %0:general = SHR64_RI %1(tied), 3
;     rax = COPY %0
;     RET rax
;
; # divisions
; bb0:
;     %5:general = COPY rdi
;     %2:general = COPY rsi
;     %1:general, %7:general = DIVIDE IDIV32_R, %5, %2
;     %3:general, %4:general = DIVIDE DIV32_R, %1, %2
;     %0:general = COPY %4
;     rax = COPY %0
;     RET rax
;
; # masks
; bb0:
;     %10:general = COPY rdi
;     %9:general = COPY rsi
;     %8:general = COPY rdx
;     %7:general = COPY rcx
;     %5:general = MOVZXB32_RR %10
;     %6:general = MOVZXW32_RR %9
;     %3:general = MOV32_RR %8
;     %4:general = AND32_RI %7(tied), -65536
;     %1:general = IMUL64_RR %5(tied), %6
;     %2:general = IMUL64_RR %3(tied), %4
;     %0:general = XOR64_RR %1(tied), %2
;     rax = COPY %0
;     RET rax
;
; # extensions
; bb0:
;     %11:general = COPY rdi
;     %10:general = COPY rsi
;     %9:general = COPY rdx
;     %8:general = COPY rcx
;     %5:general = MOV32_RR %11
;     %6:general = MOVSXD64_RR %10
;     %3:general = MOVSXB64_RR %9
;     %7:general = MOVSXW32_RM %8, 0, 0, 1  ; 2 bytes at Parameter through Pointer(3)+0, align 2
;     %4:general = MOVSXW64_RR %7
;     %1:general = IMUL64_RR %5(tied), %6
;     %2:general = IMUL64_RR %3(tied), %4
;     %0:general = XOR64_RR %1(tied), %2
;     rax = COPY %0
;     RET rax
;
; # fields
; bb0:
;     %5:general = COPY rdi
;     %3:general = COPY rsi
;     %2:general = MOVSXW32_RR %5
;     %4:general = SHL32_RI %3(tied), 27
;     %1:general = SAR32_RI %4(tied), 27
;     %0:general = BY_COUNT SHL32_RC, %2, %1
;     rax = COPY %0
;     RET rax
;
; # scaled_field
; bb0:
;     %1:general = COPY rdi
;     %2:general = SHR32_RI %1(tied), 3
;     %0:general = AND32_RI %2(tied), 4080
;     rax = COPY %0
;     RET rax
;
; # word_sum
; bb0:
;     %1:general = COPY rdi
;     %2:general = ADD32_RI %1(tied), 1
;     %0:general = MOVSXD64_RR %2
;     rax = COPY %0
;     RET rax
;
; # high_nibble
; bb0:
;     %1:general = COPY rdi
;     %0:general = AND32_RI %1(tied), -16
;     rax = COPY %0
;     RET rax
;
; # product_of_samples
; bb0:
;     %6:general = COPY rdi
;     %5:general = COPY rsi
;     %1:general = MOVSXW32_RM %6, 0, 0, 1  ; 2 bytes at Parameter through Pointer(0)+0, align 2
;     %3:general = MOVSXW32_RM %5, 0, 0, 1  ; 2 bytes at Parameter through Pointer(1)+0, align 2
;     %2:general = MOVSXW64_RR %1
;     %4:general = MOVSXW64_RR %3
;     %0:general = IMUL64_RR %2(tied), %4
;     rax = COPY %0
;     RET rax
;
; # high_half
; bb0:
;     %1:general = COPY rdi
;     %0:general = SHR64_RI %1(tied), 32
;     rax = COPY %0
;     RET rax
;
; # rotate
; bb0:
;     %2:general = COPY rdi
;     %1:general = COPY rsi
;     %0:general = BY_COUNT ROL32_RC, %2, %1
;     rax = COPY %0
;     RET rax
;
; # funnel_left
; bb0:
;     %2:general = COPY rdi
;     %3:general = COPY rsi
;     %1:general = COPY rdx
;     %0:general = BY_COUNT SHLD64_RRC, %2, %3, %1
;     rax = COPY %0
;     RET rax
;
; # funnel_right
; bb0:
;     %3:general = COPY rdi
;     %2:general = COPY rsi
;     %1:general = COPY rdx
;     %0:general = BY_COUNT SHRD64_RRC, %2, %3, %1
;     rax = COPY %0
;     RET rax
;
; # swap
; bb0:
;     %1:general = COPY rdi
;     %0:general = BSWAP32_R %1(tied)
;     rax = COPY %0
;     RET rax
;
; # ones
; bb0:
;     %1:general = COPY rdi
;     %0:general = POPCNT64_RR %1
;     rax = COPY %0
;     RET rax
;
; # leading
; bb0:
;     %2:general = COPY rdi
;     %1:general = MOV32_RI 63
;     %3:general = BSR32_RR %1(tied), %2
;     %0:general = XOR32_RI %3(tied), 31
;     rax = COPY %0
;     RET rax
;
; # trailing
; bb0:
;     %1:general = COPY rdi
;     %2:general = MOV32_RI 64
;     %0:general = TZCNT64_RR %1, %2(tied)
;     rax = COPY %0
;     RET rax
;
; # magnitude
; bb0:
;     %1:general = COPY rdi
;     %2:general = NEG32_R %1(tied)
;     %0:general = MOVE32_IF CMP32_RI, sign, %2(tied), %1, %2, 0
;     rax = COPY %0
;     RET rax
;
; # overflows
; bb0:
;     %2:general = COPY rdi
;     %1:general = COPY rsi
;     %3:general, %4:general = WITH_FLAG ADD32_RR, overflow, %2(tied), %1
;     %0:general = COPY %4
;     rax = COPY %0
;     RET rax
