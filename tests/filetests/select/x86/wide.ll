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
; bb0:
;     %2:general = COPY rdi
;     %3:general = COPY rsi
;     %4:general = COPY rdx
;     %5:general = COPY rcx
;     %1:general, %0:general = ADD128 %2(tied), %3(tied), %4, %5
;     rax = COPY %1
;     rdx = COPY %0
;     RET rax, rdx
;
; # product
; bb0:
;     %8:general = COPY rdi
;     %6:general = COPY rsi
;     %7:general = COPY rdx
;     %9:general = COPY rcx
;     %1:general, %2:general = MULTIPLY MUL64_R, %8, %7
;     %4:general = IMUL64_RR %8(tied), %9
;     %5:general = IMUL64_RR %6(tied), %7
;     %3:general = ADD64_RR %4(tied), %5
;     %0:general = ADD64_RR %2(tied), %3
;     rax = COPY %1
;     rdx = COPY %0
;     RET rax, rdx
;
; # low_halves
; bb0:
;     %4:general = COPY rdi
;     %3:general = COPY rdx
;     %1:general = COPY r8
;     %2:general = SUB64_RR %4(tied), %3
;     %0:general = IMUL64_RR %2(tied), %3
;     MOV64_MI %1, 0, 0, 1, 0  ; 8 bytes at Parameter through Pointer(2)+0, align 16
;     MOV64_MR %1, 8, 0, 1, %0  ; 8 bytes at Parameter through Pointer(2)+8, align 8
;     rax = COPY %0
;     RET rax
;
; # less
; bb0:
;     %1:general = COPY rdi
;     %5:general = COPY rsi
;     %2:general = COPY rdx
;     %4:general = COPY rcx
;     %3:general = SET_IF CMP64_RR, below, %1, %2
;     %6:general, %7:general = WITH_CARRY SBB64_RR, less, %5(tied), %4, %3
;     %0:general = COPY %7
;     rax = COPY %0
;     RET rax
;
; # chains
; bb0:
;     %5:general = COPY rdi
;     %1:general = COPY rsi
;     %18:general = MOV64_RM %5, 0, 0, 1  ; 8 bytes at Parameter through Pointer(0)+0, align 16
;     %15:general = MOV64_RM %5, 8, 0, 1  ; 8 bytes at Parameter through Pointer(0)+8, align 8
;     %10:general = MOV64_RM %5, 16, 0, 1  ; 8 bytes at Parameter through Pointer(0)+16, align 16
;     %17:general = MOV64_RM %1, 0, 0, 1  ; 8 bytes at Parameter through Pointer(1)+0, align 16
;     %14:general = MOV64_RM %1, 8, 0, 1  ; 8 bytes at Parameter through Pointer(1)+8, align 8
;     %9:general = MOV64_RM %1, 16, 0, 1  ; 8 bytes at Parameter through Pointer(1)+16, align 16
;     %7:general, %23:general = WITH_FLAG ADD64_RR, below, %18(tied), %17
;     %6:general, %20:general = WITH_CARRY ADC64_RR, below, %15(tied), %14, %23
;     %4:general, %22:general = WITH_CARRY ADC64_RR, below, %10(tied), %9, %20
;     %3:general, %13:general = WITH_FLAG SUB64_RR, below, %18(tied), %17
;     %2:general, %8:general = WITH_CARRY SBB64_RR, below, %15(tied), %14, %13
;     %0:general, %12:general = WITH_CARRY SBB64_RR, below, %10(tied), %9, %8
;     MOV64_MR %5, 0, 0, 1, %7  ; 8 bytes at Parameter through Pointer(0)+0, align 16
;     MOV64_MR %5, 8, 0, 1, %6  ; 8 bytes at Parameter through Pointer(0)+8, align 8
;     MOV64_MR %5, 16, 0, 1, %4  ; 8 bytes at Parameter through Pointer(0)+16, align 16
;     MOV64_MR %1, 0, 0, 1, %3  ; 8 bytes at Parameter through Pointer(1)+0, align 16
;     MOV64_MR %1, 8, 0, 1, %2  ; 8 bytes at Parameter through Pointer(1)+8, align 8
;     MOV64_MR %1, 16, 0, 1, %0  ; 8 bytes at Parameter through Pointer(1)+16, align 16
;     RET
