; With Zicond a short arm of a test for zero runs unconditionally. An arm with a load stays.
; flags: -mtriple=riscv64 -mattr=+zicond -stop-after=expand-pseudos

define i64 @short(i64 %c, i64 %x) {
entry:
  %is = icmp eq i64 %c, 0
  br i1 %is, label %join, label %arm
arm:
  %y = shl i64 %x, 3
  br label %join
join:
  %r = phi i64 [ %x, %entry ], [ %y, %arm ]
  ret i64 %r
}

define i64 @or_zero(i64 %c, i64 %x) {
entry:
  %is = icmp ne i64 %c, 0
  br i1 %is, label %arm, label %join
arm:
  %y = shl i64 %x, 3
  br label %join
join:
  %r = phi i64 [ 0, %entry ], [ %y, %arm ]
  ret i64 %r
}

define i64 @loads(ptr %p, i64 %x) {
entry:
  %is = icmp eq ptr %p, null
  br i1 %is, label %join, label %arm
arm:
  %y = load i64, ptr %p
  br label %join
join:
  %r = phi i64 [ %x, %entry ], [ %y, %arm ]
  ret i64 %r
}

; ---- expected output ----
; # short
; bb0:
;     %3:integer = COPY a0
;     %2:integer = COPY a1
;     %1:integer = slli %2, 3
;     %5:integer = czero.eqz %1, %3
;     %6:integer = czero.nez %2, %3
;     %4:integer = or %5, %6
;     %0:integer = COPY %4
;     a0 = COPY %0
;     RET a0
;
; # or_zero
; bb0:
;     %3:integer = COPY a0
;     %2:integer = COPY a1
;     %1:integer = slli %2, 3
;     %4:integer = czero.eqz %1, %3
;     %0:integer = COPY %4
;     a0 = COPY %0
;     RET a0
;
; # loads
; bb0:  ; to bb1 (38%), bb2 (62%)
;     %2:integer = COPY a0
;     %3:integer = COPY a1
;     beq %2, 0, bb1
;     J bb2
; bb2:  ; to bb1 (100%)
;     %1:integer = ld %2, 0  ; 8 bytes at Parameter through Pointer(0)+0, align 8
;     J bb1
; bb1:
;     %0:integer = PHI %1, bb2, %3, bb0
;     a0 = COPY %0
;     RET a0
