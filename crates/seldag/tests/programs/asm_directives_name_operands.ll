; An operand that is an address works wherever the text may name a symbol: in directives, and on
; either side of a minus sign.
@table = internal global [3 x i32] [i32 10, i32 20, i32 30]
@second = external global i32
@span = external global i32

define void @declare() noinline {
  call void asm sideeffect ".globl second\0A.set second, ${0:c}+4\0A.type ${0:c}, @object\0A.size ${0:c}, 12", "i"(ptr @table)
  call void asm sideeffect ".pushsection .data\0A.balign 4\0A.globl span\0Aspan: .long ${0:c} - ${1:c}\0A.popsection", "i,i"(ptr getelementptr (i8, ptr @table, i32 8), ptr @table)
  ret void
}

define i32 @main() {
  call void @declare()
  %second = load i32, ptr @second
  %span = load i32, ptr @span
  %sum = add i32 %second, %span
  %status = xor i32 %sum, 28
  ret i32 %status
}
