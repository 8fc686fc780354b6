; Operands of inline assembly keep their values in several registers, in memory, and through alternatives.
@other = global i32 1
@from = global [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5]
@to = global [5 x i32] zeroinitializer
@small = global {i16, i16} {i16 6, i16 7}, align 4
@word = global i32 0

define i1 @wide(i128 %x, <4 x i32> %y) noinline {
  %both = call {i128, <4 x i32>} asm sideeffect "", "=&r,=r,0,1"(i128 %x, <4 x i32> %y)
  %a = extractvalue {i128, <4 x i32>} %both, 0
  %b = extractvalue {i128, <4 x i32>} %both, 1
  %b.bits = bitcast <4 x i32> %b to i128
  %a.ok = icmp eq i128 %a, u0x0123456789ABCDEF1122334455667788
  %b.ok = icmp eq i128 %b.bits, u0x00000004000000030000000200000001
  %ok = and i1 %a.ok, %b.ok
  ret i1 %ok
}

define i32 @tied() noinline {
  call void asm sideeffect "", "=*rm,*0"(ptr elementtype([5 x i32]) @to, ptr elementtype([5 x i32]) @from)
  call void asm sideeffect "", "=*m,0"(ptr elementtype(i32) @word, i32 30)
  %packed = call i32 asm sideeffect "", "=r,*0"(ptr elementtype({i16, i16}) @small)
  ; Only the second alternative suits both operands.
  call void asm sideeffect "", "i|r,r|i"(i32 %packed, i32 4)
  %last = load i32, ptr getelementptr (i32, ptr @to, i32 4)
  %word = load i32, ptr @word
  %sum = add i32 %last, %word
  %all = add i32 %sum, %packed
  ret i32 %all
}

; The labels are like those that the compiler could choose for itself.
define i32 @labels() noinline {
  %address = call ptr asm sideeffect ".pushsection .data\0A.balign 4\0A.Loperand0: .long 42\0A.balign 8\0A.globl distance\0Adistance: .long .Loperand1 - .Loperand0\0A.Loperand1:\0A.popsection", "=r,0"(ptr @other)
  %one = load i32, ptr %address
  %distance = load i32, ptr @distance
  %sum = add i32 %one, %distance
  ret i32 %sum
}

@distance = external global i32

define i32 @main() {
  %a = call i1 @wide(i128 u0x0123456789ABCDEF1122334455667788, <4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %b = call i32 @tied()
  %c = call i32 @labels()
  %b.bad = xor i32 %b, u0x70029
  %c.bad = xor i32 %c, 13
  %bc = or i32 %b.bad, %c.bad
  %bc.bad = icmp ne i32 %bc, 0
  %rest = zext i1 %bc.bad to i32
  %status = select i1 %a, i32 %rest, i32 2
  ret i32 %status
}
