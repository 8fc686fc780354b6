; Addresses, fences and atomics.
; flags: -mtriple=x86_64 -stop-after=select -mattr=+cx16 -relocation-model=pic

@own = internal global [8 x i32] zeroinitializer
@other = external global i32

define void @addresses(ptr %a, i64 %b) {
  %p = getelementptr {i64, [4 x i32]}, ptr %a, i64 0, i32 1, i64 %b
  %x = load i32, ptr %p
  store i32 %x, ptr @other
  store i32 5, ptr getelementptr (i8, ptr @own, i64 4)
  ret void
}

define void @fences(ptr %a) {
  fence acquire
  fence seq_cst
  store atomic i32 1, ptr %a seq_cst, align 4
  call void @llvm.prefetch(ptr %a, i32 0, i32 3, i32 1)
  ret void
}

define i8 @updates(ptr %a, i8 %b) {
  %x = atomicrmw add ptr %a, i8 %b seq_cst
  %y = atomicrmw or ptr %a, i8 1 seq_cst
  %z = atomicrmw xor ptr %a, i8 %x seq_cst
  %s = cmpxchg ptr %a, i8 %z, i8 %b seq_cst seq_cst
  %r = extractvalue {i8, i1} %s, 0
  ret i8 %r
}

define void @wide(ptr %a, ptr %b) {
  %x = load atomic i128, ptr %a seq_cst, align 16
  store atomic i128 %x, ptr %b seq_cst, align 16
  ret void
}

; ---- expected output ----
; # addresses
; bb0:
;     %2:general = COPY rdi
;     %3:general = COPY rsi
;     %0:general = MOV32_RM %2, 8, %3, 4  ; 4 bytes at Parameter through Pointer(14)+8, align 4
;     %1:general = MOV64_RM 0, @other(Got), 0, 1  ; 8 bytes at Constant, align 8
;     MOV32_MR %1, 0, 0, 1, %0  ; 4 bytes at Global(1)+0, align 4
;     MOV32_MI 0, @own+4(PcRelative), 0, 1, 5  ; 4 bytes at Global(0)+4, align 4
;     RET
;
; # fences
; bb0:
;     %0:general = COPY rdi
;     BARRIER
;     LOCK_OR32_MI rsp, 0, 0, 1, 0
;     %1:general = MOV32_RI 1
;     %2:general = XCHG32_MR %0, 0, 0, 1, %1(tied)  ; SequentiallyConsistent 4 bytes at Parameter through Pointer(0)+0, align 4
;     PREFETCHT0_M %0, 0, 0, 1
;     RET
;
; # updates
; bb0:
;     %1:general = COPY rdi
;     %2:general = COPY rsi
;     %4:general = LOCK_XADD8_MR %1, 0, 0, 1, %2(tied)
;     LOCK_OR8_MI %1, 0, 0, 1, 1
;     %5:general = UNDEFINED
;     %3:general = UPDATE_IN_LOOP XOR64_RR, 8, %1, %4
;     rax = COPY %3
;     LOCK_CMPXCHG8_MR %1, 0, 0, 1, %2
;     %0:general = COPY rax
;     rax = COPY %0
;     RET rax
;
; # wide
; bb0:
;     %7:general = COPY rdi
;     %0:general = COPY rsi
;     %8:general = MOV32_RI 0
;     %9:general = MOV32_RI 0
;     %10:general = MOV32_RI 0
;     %11:general = MOV32_RI 0
;     rax = COPY %8
;     rdx = COPY %9
;     rbx = COPY %10
;     rcx = COPY %11
;     LOCK_CMPXCHG16B_M %7, 0, 0, 1
;     %2:general = COPY rdx
;     %1:general = COPY rax
;     %5:general, %6:general = EXCHANGE128 %0, %1, %2
;     RET
