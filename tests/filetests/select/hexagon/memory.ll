; Loads, stores, and operations on memory.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=emit

define i32 @load_signed(ptr %m) nounwind {
  %1 = load i8, ptr %m
  %2 = sext i8 %1 to i32
  ret i32 %2
}

define i32 @load(ptr %m) nounwind {
  %1 = load i32, ptr %m
  ret i32 %1
}

define void @add_number(ptr %m) nounwind {
  %1 = load i32, ptr %m
  %2 = add i32 %1, 3
  store i32 %2, ptr %m
  ret void
}

define void @subtract_number(ptr %m) nounwind {
  %1 = load i32, ptr %m
  %2 = add i32 %1, -3
  store i32 %2, ptr %m
  ret void
}

define void @clear_bit(ptr %m) nounwind {
  %1 = load i32, ptr %m
  %2 = and i32 %1, -9
  store i32 %2, ptr %m
  ret void
}

define void @set_bit(ptr %m) nounwind {
  %1 = load i32, ptr %m
  %2 = or i32 %1, 8
  store i32 %2, ptr %m
  ret void
}

define void @update(ptr %m, i32 %x) nounwind {
  %1 = load i32, ptr %m
  %2 = add i32 %1, %x
  store i32 %2, ptr %m
  ret void
}

define void @store_number(ptr %m) nounwind {
  store i32 5, ptr %m
  ret void
}

define void @store_high_half(ptr %m, i32 %x) nounwind {
  %1 = lshr i32 %x, 16
  %2 = trunc i32 %1 to i16
  store i16 %2, ptr %m
  ret void
}

define void @store(ptr %m, i32 %x) nounwind {
  store i32 %x, ptr %m
  ret void
}

@table = global [100 x i32] zeroinitializer

define ptr @shift_plus_symbol(i32 %index) nounwind {
  %1 = getelementptr i32, ptr @table, i32 %index
  ret ptr %1
}

define ptr @add_symbol(i32 %offset) nounwind {
  %1 = getelementptr i8, ptr @table, i32 %offset
  ret ptr %1
}

declare void @use(ptr, ptr)

define void @stack_addresses() nounwind {
  %room = alloca [16 x i8]
  %middle = getelementptr i8, ptr %room, i32 8
  call void @use(ptr %room, ptr %middle)
  ret void
}

; ---- expected output ----
; # load_signed
;     {
;         r0 = memb(r0+#0)
;         jumpr r31
;     }
;
; # load
;     {
;         r0 = memw(r0+#0)
;         jumpr r31
;     }
;
; # add_number
;     {
;         jumpr r31
;         memw(r0+#0) += #3
;     }
;
; # subtract_number
;     {
;         jumpr r31
;         memw(r0+#0) -= #3
;     }
;
; # clear_bit
;     {
;         jumpr r31
;         memw(r0+#0) = clrbit(#3)
;     }
;
; # set_bit
;     {
;         jumpr r31
;         memw(r0+#0) = setbit(#3)
;     }
;
; # update
;     {
;         jumpr r31
;         memw(r0+#0) += r1
;     }
;
; # store_number
;     {
;         jumpr r31
;         memw(r0+#0) = #5
;     }
;
; # store_high_half
;     {
;         jumpr r31
;         memh(r0+#0) = r1.h
;     }
;
; # store
;     {
;         jumpr r31
;         memw(r0+#0) = r1
;     }
;
; # shift_plus_symbol
;     {
;         r0 = add(##table,asl(r0,#2))
;         jumpr r31
;     }
;
; # add_symbol
;     {
;         r0 = add(r0,##table)
;         jumpr r31
;     }
;
; # stack_addresses
;     {
;         call use
;         r1 = add(r29,#-16)
;         r0 = add(r29,#-24)
;         allocframe(#16)
;     }
;     {
;         dealloc_return
;     }
