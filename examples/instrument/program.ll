target triple = "hexagon-unknown-linux-musl"

@format = private constant [11 x i8] c"logged %d\0A\00"

declare i32 @printf(ptr, ...)

define void @log_result(i32 %number) #0 {
  call i32 (ptr, ...) @printf(ptr @format, i32 %number)
  ret void
}

; The cube of its argument.
define i256 @test(i256 %x) #0 {
  %square = mul i256 %x, %x
  %cube = mul i256 %square, %x
  ret i256 %cube
}

define i32 @main() #0 {
  %1 = call i256 @test(i256 3)
  %2 = call i256 @test(i256 %1)
  %3 = icmp ne i256 %2, 19683
  %4 = zext i1 %3 to i32
  ret i32 %4
}

attributes #0 = { nounwind "target-cpu"="hexagonv67" }
