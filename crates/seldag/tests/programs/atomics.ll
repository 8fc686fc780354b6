; Atomic operations on bytes, halfwords, pairs, floats and 128 bits leave their neighbours alone.
target triple = "hexagon-unknown-linux-musl"

@small = global <{i8, i8, i16}> <{i8 1, i8 -2, i16 300}>, align 4
@pair = global i64 4294967295, align 8
@real = global double 1.5, align 8
@short = global half 2.0, align 2
@wide = global i128 18446744073709551615, align 16
@wrong = global i32 0

define void @expect(i128 %found, i128 %expected) noinline {
  %differs = icmp ne i128 %found, %expected
  %bit = zext i1 %differs to i32
  %old = atomicrmw add ptr @wrong, i32 %bit seq_cst
  ret void
}

define i32 @main() {
  %byte = getelementptr i8, ptr @small, i32 1
  %half = getelementptr i8, ptr @small, i32 2
  %a = atomicrmw add ptr %byte, i8 5 seq_cst
  %a.wide = sext i8 %a to i128
  call void @expect(i128 %a.wide, i128 -2)
  %b = atomicrmw min ptr %half, i16 -7 acquire
  %c = atomicrmw nand ptr @small, i8 3 monotonic
  %d = cmpxchg ptr %byte, i8 4, i8 9 seq_cst seq_cst
  %d.done = extractvalue {i8, i1} %d, 1
  %d.wide = zext i1 %d.done to i128
  call void @expect(i128 %d.wide, i128 0)
  %e = cmpxchg ptr %byte, i8 3, i8 9 seq_cst seq_cst
  %f = atomicrmw uinc_wrap ptr %byte, i8 9 seq_cst
  %g = atomicrmw udec_wrap ptr %byte, i8 77 seq_cst
  %word = load atomic i32, ptr @small seq_cst, align 4
  %word.wide = zext i32 %word to i128
  call void @expect(i128 %word.wide, i128 u0xFFF94DFE)

  %h = atomicrmw add ptr @pair, i64 1 seq_cst
  fence seq_cst
  %i = atomicrmw xchg ptr @pair, i64 0 seq_cst
  %i.wide = zext i64 %i to i128
  call void @expect(i128 %i.wide, i128 4294967296)

  %j = atomicrmw fadd ptr @real, double 2.0 seq_cst
  %k = load atomic i64, ptr @real acquire, align 8
  %k.wide = zext i64 %k to i128
  call void @expect(i128 %k.wide, i128 u0x400C000000000000)
  %l = atomicrmw fmax ptr @short, half 3.0 seq_cst
  %m = load atomic i16, ptr @short acquire, align 2
  %m.wide = zext i16 %m to i128
  call void @expect(i128 %m.wide, i128 u0x4200)

  %n = atomicrmw add ptr @wide, i128 2 seq_cst
  %o = load atomic i128, ptr @wide seq_cst, align 16
  call void @expect(i128 %o, i128 18446744073709551617)
  store atomic i128 -5, ptr @wide release, align 16
  %p = cmpxchg ptr @wide, i128 1, i128 2 seq_cst monotonic
  %p.old = extractvalue {i128, i1} %p, 0
  call void @expect(i128 %p.old, i128 -5)
  %status = load i32, ptr @wrong
  ret i32 %status
}
