// One function for each reason that a remark gives.
int other(int);
double other_float(double);

int pipelined(const int *a, const int *b, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

void calls(int *a, int n) {
  for (int i = 0; i < n; i++)
    a[i] = other(i);
}

void divides(int *a, int n, int by) {
  for (int i = 0; i < n; i++)
    a[i] %= by;
}

void searches(int *a) {
  for (; *a; a++)
    *a = 1;
}

void reloads(int *a, int *n) {
  for (int i = 0; i < *n; i++)
    a[i] = i;
}

void strides(int *a, int n, int step) {
  for (int i = 0; i < n; i += step)
    a[i] = i;
}

void nested(int a[][9][9], int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        a[i][j][k] ^= k;
}

void ordered(volatile int *port, int *a, int n) {
  for (int i = 0; i < n; i++)
    a[i] = *port;
}

void overlaps(int *to, int *from, int n) {
  for (int i = 0; i < n; i++)
    to[i] = from[i] * 7 + 1;
}

double crosses(double x, double y) {
  double product = x * y;
  return other_float(x) + product;
}

#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define READ(n) long value##n = *port;
#define WRITE(n) *port = value##n;
void crowded(volatile long *port) {
  EIGHT(READ, 1) EIGHT(READ, 2)
  EIGHT(WRITE, 1) EIGHT(WRITE, 2)
}

#define STEP(n) x = other(x) + n;
int small(int x) { return x + 1; }
int large(int x) { EIGHT(STEP, 1) EIGHT(STEP, 2) return x; }
static int once(int x) { EIGHT(STEP, 1) EIGHT(STEP, 2) return x; }
__attribute__((noinline)) int kept(int x) { return x + 2; }
__attribute__((weak)) int replaceable(int x) { return x + 3; }

int caller(int x, int (*pointer)(int)) {
  x = small(x);
  x = large(x);
  x = once(x);
  x = kept(x);
  x = replaceable(x);
  return pointer(x);
}
