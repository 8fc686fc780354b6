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
; bb0:
;     %1:general = COPY rdi
;     %2:general = COPY rsi
;     %0:general = BZHI32_RRR %1, %2
;     rax = COPY %0
;     RET rax
;
; # low_bits_again
; bb0:
;     %1:general = COPY rdi
;     %2:general = COPY rsi
;     %0:general = BZHI32_RRR %1, %2
;     rax = COPY %0
;     RET rax
;
; # many_low_bits
; bb0:
;     %1:general = COPY rdi
;     %2:general = MOV32_RI 52
;     %0:general = BZHI64_RRR %1, %2
;     rax = COPY %0
;     RET rax
;
; # clear_lowest
; bb0:
;     %1:general = COPY rdi
;     %0:general = BLSR64_RR %1
;     rax = COPY %0
;     RET rax
;
; # keep_lowest
; bb0:
;     %1:general = COPY rdi
;     %0:general = BLSI64_RR %1
;     rax = COPY %0
;     RET rax
;
; # up_to_lowest
; bb0:
;     %1:general = COPY rdi
;     %0:general = BLSMSK64_RR %1
;     rax = COPY %0
;     RET rax
;
; # and_not
; bb0:
;     %1:general = COPY rdi
;     %2:general = COPY rsi
;     %0:general = ANDN32_RRR %1, %2
;     rax = COPY %0
;     RET rax
;
; # shift
; bb0:
;     %1:general = COPY rdi
;     %2:general = COPY rsi
;     %0:general = SARX64_RRR %1, %2
;     rax = COPY %0
;     RET rax
;
; # leading
; bb0:
;     %1:general = COPY rdi
;     %0:general = LZCNT32_RR %1
;     rax = COPY %0
;     RET rax
;
; # trailing
; bb0:
;     %1:general = COPY rdi
;     %0:general = TZCNT64_RR %1
;     rax = COPY %0
;     RET rax
;
; # rotate_left
; bb0:
;     %1:general = COPY rdi
;     %0:general = RORX32_RRI %1, 27
;     rax = COPY %0
;     RET rax
;
; # rotate_right
; bb0:
;     %1:general = COPY rdi
;     %0:general = RORX64_RRI %1, 5
;     rax = COPY %0
;     RET rax
