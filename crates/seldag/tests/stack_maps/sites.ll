; Sites whose live values are the first bytes of the rows of @rows, in order. Each calls @capture.
@rows = external global [20 x [32 x i8]]
declare void @capture()

define i32 @ordinary(i32 %first) {
  %v0 = load volatile i8, ptr getelementptr (i8, ptr @rows, i32 0), align 16
  %v1 = load volatile i32, ptr getelementptr (i8, ptr @rows, i32 32), align 16
  %v2 = load volatile i64, ptr getelementptr (i8, ptr @rows, i32 64), align 16
  %v3 = load volatile i128, ptr getelementptr (i8, ptr @rows, i32 96), align 16
  %v4 = load volatile i200, ptr getelementptr (i8, ptr @rows, i32 128), align 16
  %v5 = load volatile float, ptr getelementptr (i8, ptr @rows, i32 160), align 16
  %v6 = load volatile double, ptr getelementptr (i8, ptr @rows, i32 192), align 16
  %v7 = load volatile half, ptr getelementptr (i8, ptr @rows, i32 224), align 16
  %v8 = load volatile <4 x i16>, ptr getelementptr (i8, ptr @rows, i32 256), align 16
  %v9 = load volatile ptr, ptr getelementptr (i8, ptr @rows, i32 288), align 16
  %v10 = load volatile i8, ptr getelementptr (i8, ptr @rows, i32 320), align 16
  %v11 = load volatile i32, ptr getelementptr (i8, ptr @rows, i32 352), align 16
  %v12 = load volatile i64, ptr getelementptr (i8, ptr @rows, i32 384), align 16
  %v13 = load volatile i128, ptr getelementptr (i8, ptr @rows, i32 416), align 16
  %v14 = load volatile i200, ptr getelementptr (i8, ptr @rows, i32 448), align 16
  %v15 = load volatile float, ptr getelementptr (i8, ptr @rows, i32 480), align 16
  %v16 = load volatile double, ptr getelementptr (i8, ptr @rows, i32 512), align 16
  %v17 = load volatile half, ptr getelementptr (i8, ptr @rows, i32 544), align 16
  %v18 = load volatile <4 x i16>, ptr getelementptr (i8, ptr @rows, i32 576), align 16
  %v19 = load volatile ptr, ptr getelementptr (i8, ptr @rows, i32 608), align 16
  %result = call i32 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i32(i64 0, i32 20, ptr @capture, i32 1, i32 %first,
    i8 %v0, i32 %v1, i64 %v2, i128 %v3, i200 %v4, float %v5, double %v6, half %v7, <4 x i16> %v8, ptr %v9,
    i8 %v10, i32 %v11, i64 %v12, i128 %v13, i200 %v14, float %v15, double %v16, half %v17, <4 x i16> %v18, ptr %v19)
  ret i32 %result
}

; The result is recorded first, and stays whatever its register holds.
define void @any_register() {
  %v0 = load volatile i8, ptr getelementptr (i8, ptr @rows, i32 0), align 16
  %v1 = load volatile i32, ptr getelementptr (i8, ptr @rows, i32 32), align 16
  %v2 = load volatile i64, ptr getelementptr (i8, ptr @rows, i32 64), align 16
  %v3 = load volatile i128, ptr getelementptr (i8, ptr @rows, i32 96), align 16
  %v4 = load volatile i200, ptr getelementptr (i8, ptr @rows, i32 128), align 16
  %slot = alloca i32
  store i32 77, ptr %slot
  %result = call anyregcc i16 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i16(i64 1, i32 8, ptr @capture, i32 2,
    i8 %v0, i32 %v1, i64 %v2, i128 %v3, i200 %v4, ptr %slot, i32 -5, i64 u0x123456789)
  ret void
}
