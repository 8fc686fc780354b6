; A profiler's hooks run once on each way in and out, and get the function and the place that it was called from.
@trace = global i32 0
@function = global ptr null
@site = global ptr null

define void @note(i32 %digit) noinline {
  %old = load i32, ptr @trace
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %digit
  store i32 %new, ptr @trace
  ret void
}

define void @_mcount() {
  call void @note(i32 1)
  ret void
}

define void @__cyg_profile_func_enter(ptr %function, ptr %site) {
  store ptr %function, ptr @function
  store ptr %site, ptr @site
  call void @note(i32 2)
  ret void
}

define void @__cyg_profile_func_exit(ptr %function, ptr %site) {
  call void @note(i32 3)
  ret void
}

define i32 @last(i32 %x) noinline "instrument-function-entry-inlined"="\01_mcount" {
  ret i32 %x
}

define i32 @required(i32 %x) noinline "instrument-function-exit-inlined"="__cyg_profile_func_exit" {
  %result = musttail call i32 @last(i32 %x)
  ret i32 %result
}

define i32 @allowed(i32 %x) noinline "instrument-function-exit-inlined"="__cyg_profile_func_exit" {
  %result = tail call i32 @required(i32 %x)
  ret i32 %result
}

define ptr @caller() noinline "instrument-function-entry-inlined"="__cyg_profile_func_enter" {
  %site = call ptr @llvm.returnaddress(i32 0)
  ret ptr %site
}

define i32 @main() {
  %site = call ptr @caller()
  %seven = call i32 @allowed(i32 7)
  %noted.site = load ptr, ptr @site
  %noted.function = load ptr, ptr @function
  %trace = load i32, ptr @trace
  %a = icmp eq ptr %site, %noted.site
  %b = icmp eq ptr %noted.function, @caller
  %c = icmp eq i32 %trace, 2313
  %ab = and i1 %a, %b
  %ok = and i1 %ab, %c
  %rest = xor i32 %seven, 7
  %status = select i1 %ok, i32 %rest, i32 1
  ret i32 %status
}
