; An indirect branch may list a block whose address nothing takes.
@to = global ptr blockaddress(@main, %taken)

define i32 @main() {
entry:
  %to = load volatile ptr, ptr @to
  indirectbr ptr %to, [label %taken, label %join]
taken:
  br label %join
join:
  %status = phi i32 [ 1, %entry ], [ 0, %taken ]
  ret i32 %status
}
