; A trap that names a handler calls it, with the kind of check if it is a sanitizer's.
@sum = global i32 0

define void @note(i32 %kind) {
  store volatile i32 %kind, ptr @sum
  ret void
}

define void @count() {
  %old = load volatile i32, ptr @sum
  %new = add i32 %old, 1
  store volatile i32 %new, ptr @sum
  ret void
}

define void @finish() {
  %sum = load volatile i32, ptr @sum
  %status = xor i32 %sum, 201
  call void @exit(i32 %status)
  unreachable
}

define i32 @main() {
  call void @llvm.ubsantrap(i8 200) "trap-func-name"="note"
  call void @llvm.debugtrap() "trap-func-name"="count"
  call void @llvm.trap() "trap-func-name"="finish"
  ret i32 1
}

declare void @exit(i32)
