; Prefix data and the words of the function sanitizer end exactly at the entry, which keeps its alignment.

define i32 @typed() !func_sanitize !{i32 -1056584962, i32 1234} {
  ret i32 1
}

define i32 @prefixed() align 32 prefix [3 x i8] c"abc" {
  ret i32 2
}

@functions = global [2 x ptr] [ptr @typed, ptr @prefixed]

define i32 @main() {
  %typed = load volatile ptr, ptr @functions
  %prefixed = load volatile ptr, ptr getelementptr (ptr, ptr @functions, i32 1)
  %at.signature = getelementptr i8, ptr %typed, i32 -8
  %at.hash = getelementptr i8, ptr %typed, i32 -4
  %at.letter = getelementptr i8, ptr %prefixed, i32 -3
  %signature = load i32, ptr %at.signature, align 4
  %hash = load i32, ptr %at.hash, align 4
  %letter = load i8, ptr %at.letter
  %address = ptrtoint ptr %prefixed to i5
  %one = call i32 %typed()
  %two = call i32 %prefixed()
  %three = add i32 %one, %two

  %a = icmp ne i32 %signature, -1056584962
  %b = icmp ne i32 %hash, 1234
  %c = icmp ne i8 %letter, 97
  %d = icmp ne i5 %address, 0
  %e = icmp ne i32 %three, 3
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %abcd = or i1 %ab, %cd
  %wrong = or i1 %abcd, %e
  %status = zext i1 %wrong to i32
  ret i32 %status
}
