; A musttail call exchanges two wide values and two structs, which some targets pass by reference.
target triple = "hexagon-unknown-linux-musl"

@one = global [3 x i32] [i32 0, i32 0, i32 1]
@two = global [3 x i32] [i32 0, i32 0, i32 2]

define i200 @swap(i32 %left, i200 %a, i200 %b, ptr byval([3 x i32]) %p, ptr byval([3 x i32]) %q) noinline {
  %is_last = icmp eq i32 %left, 0
  br i1 %is_last, label %done, label %again
again:
  %fewer = sub i32 %left, 1
  %result = musttail call i200 @swap(i32 %fewer, i200 %b, i200 %a, ptr byval([3 x i32]) %q, ptr byval([3 x i32]) %p)
  ret i200 %result
done:
  %at = getelementptr i32, ptr %p, i32 2
  %word = load i32, ptr %at
  %wide = zext i32 %word to i200
  %difference = sub i200 %a, %b
  %sum = add i200 %difference, %wide
  ret i200 %sum
}

define i32 @main() {
  %found = call i200 @swap(i32 1000001, i200 -10, i200 30, ptr byval([3 x i32]) @one, ptr byval([3 x i32]) @two)
  %is_wrong = icmp ne i200 %found, 42
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
