; An insertion into a long aggregate changes just its member, and leaves the aggregate that it was made from alone.
%long = type {i8, [0 x i32], [5 x [7 x i16]], {}, [20 x {i8, i32}]}
@sevens = global [7 x i16] [i16 1, i16 2, i16 3, i16 4, i16 5, i16 6, i16 7]
@first = global %long zeroinitializer
@second = global %long zeroinitializer

define i32 @main() {
  %row = load volatile [7 x i16], ptr @sevens
  %a = insertvalue %long zeroinitializer, [7 x i16] %row, 2, 2
  %b = insertvalue %long %a, i16 50, 2, 2, 4
  %c = insertvalue %long %b, i32 600, 4, 19, 1
  store volatile %long %a, ptr @first
  store volatile %long %c, ptr @second
  %old = load i16, ptr getelementptr (%long, ptr @first, i32 0, i32 2, i32 2, i32 4)
  %new = load i16, ptr getelementptr (%long, ptr @second, i32 0, i32 2, i32 2, i32 4)
  %last = load i32, ptr getelementptr (%long, ptr @second, i32 0, i32 4, i32 19, i32 1)
  %again = extractvalue %long %c, 2, 2
  %seven = extractvalue [7 x i16] %again, 6
  %zero = extractvalue %long %b, 4, 19, 1
  %both = add i16 %old, %new
  %three = add i16 %both, %seven
  %wide = zext i16 %three to i32
  %four = add i32 %wide, %last
  %all = add i32 %four, %zero
  %is.wrong = icmp ne i32 %all, 662
  %status = zext i1 %is.wrong to i32
  ret i32 %status
}
