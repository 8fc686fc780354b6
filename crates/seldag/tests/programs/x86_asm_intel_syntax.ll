; Assembly as Rust writes it: Intel's syntax, `rbx` saved by hand, and pushes on an aligned stack.
; only: x86_64
@number = internal global i32 7

define internal i64 @pushes(i64 %x) noinline {
  %own = alloca i64
  store volatile i64 %x, ptr %own
  %stack = call i64 asm sideeffect alignstack inteldialect "push 0\0Apop rax\0Amov rax, rsp", "={ax}"()
  %askew = and i64 %stack, 15
  %kept = load volatile i64, ptr %own
  %sum = add i64 %kept, %askew
  ret i64 %sum
}

define i32 @main() {
  %id = call { i32, i32, i32, i32 } asm sideeffect inteldialect "mov ${0:q}, rbx\0Acpuid\0Axchg ${0:q}, rbx", "=&r,=&{ax},=&{cx},=&{dx},1,2,~{dirflag},~{fpsr},~{flags}"(i32 1, i32 0)
  %features = extractvalue { i32, i32, i32, i32 } %id, 3
  %sse2 = and i32 %features, 67108864
  %lacks_sse2 = icmp eq i32 %sse2, 0

  %sum = call { i32, i8 } asm inteldialect "mov $0, dword ptr [rip + ${2:c}]\0A$(addl $3, $0$|add $0, $3$)\0Asub $0, $4", "=&r,={@ccz},i,*m,i"(ptr @number, ptr elementtype(i32) @number, i32 14)
  %is_zero = extractvalue { i32, i8 } %sum, 1
  %wrong_sum = icmp ne i8 %is_zero, 1

  %kept = call i64 @pushes(i64 5)
  %lost = icmp ne i64 %kept, 5
  %either = or i1 %lacks_sse2, %wrong_sum
  %any = or i1 %either, %lost
  %status = zext i1 %any to i32
  ret i32 %status
}
