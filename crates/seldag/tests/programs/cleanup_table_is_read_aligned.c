// compiler-rt's C personality reads 4-byte fields of the exception table with word loads, which must not be misaligned.
// cflags: -fexceptions
#include <unistd.h>
#include <unwind.h>

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                struct _Unwind_Exception *exception, struct _Unwind_Context *context, void *unused) {
  return _URC_NO_REASON;
}

static void finish(int *unused) { _exit(0); }
static struct _Unwind_Exception exception;

__attribute__((noinline)) void leave(void) { _Unwind_ForcedUnwind(&exception, stop, 0), _exit(1); }
void (*volatile call)(void) = leave;

int main(void) {
  __attribute__((cleanup(finish))) int guard;
  call();
  _exit(2);
}
