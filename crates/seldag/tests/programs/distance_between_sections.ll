; A pointer-sized difference between two sections, as profile records use.
; only: riscv64
@a = global i64 0, section "one"
@b = global i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @b to i64)), section "two"

define i32 @main() {
  %distance = load volatile i64, ptr @b
  %at = getelementptr i8, ptr @b, i64 %distance
  %found = ptrtoint ptr %at to i64
  %wrong = icmp ne i64 %found, ptrtoint (ptr @a to i64)
  %status = zext i1 %wrong to i32
  ret i32 %status
}
