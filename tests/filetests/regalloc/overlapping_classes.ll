; Moves on one edge take `xmm3` and `ymm3` for one place. The checker sees to that.
; flags: -mtriple=x86_64 -mcpu=x86-64-v3 -stop-after=regalloc

define void @f(ptr %p, i1 %c, i1 %d) nounwind {
entry:
  %a0 = load volatile <8 x i32>, ptr %p
  %a1 = load volatile <4 x i32>, ptr %p
  %a2 = load volatile <4 x i32>, ptr %p
  %a3 = load volatile <4 x i32>, ptr %p
  %a4 = load volatile <8 x i32>, ptr %p
  %a5 = load volatile <8 x i32>, ptr %p
  %a6 = load volatile <4 x i32>, ptr %p
  br label %loop
loop:
  %v0 = phi <8 x i32> [%a0, %entry], [%m0, %join]
  %v1 = phi <4 x i32> [%a1, %entry], [%m1, %join]
  %v2 = phi <4 x i32> [%a2, %entry], [%m2, %join]
  %v3 = phi <4 x i32> [%a3, %entry], [%m3, %join]
  %v4 = phi <8 x i32> [%a4, %entry], [%m4, %join]
  %v5 = phi <8 x i32> [%a5, %entry], [%m5, %join]
  %v6 = phi <4 x i32> [%a6, %entry], [%m6, %join]
  br i1 %c, label %side, label %join
side:
  call void @g()
  %b2 = load volatile <4 x i32>, ptr %p
  br label %join
join:
  %m0 = phi <8 x i32> [%v4, %loop], [%v4, %side]
  %m1 = phi <4 x i32> [%v2, %loop], [%v3, %side]
  %m2 = phi <4 x i32> [%v3, %loop], [%b2, %side]
  %m3 = phi <4 x i32> [%v2, %loop], [%v6, %side]
  %m4 = phi <8 x i32> [%v0, %loop], [%v5, %side]
  %m5 = phi <8 x i32> [%v4, %loop], [%v4, %side]
  %m6 = phi <4 x i32> [%v3, %loop], [%v6, %side]
  br i1 %d, label %loop, label %exit
exit:
  store volatile <8 x i32> %m0, ptr %p
  store volatile <4 x i32> %m1, ptr %p
  store volatile <4 x i32> %m2, ptr %p
  store volatile <4 x i32> %m3, ptr %p
  store volatile <8 x i32> %m4, ptr %p
  store volatile <8 x i32> %m5, ptr %p
  store volatile <4 x i32> %m6, ptr %p
  ret void
}

declare void @g()
