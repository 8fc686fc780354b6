// usage: generator TARGET FOLDER. Writes the IR of each pipeline of hvx-halide.c, and prints its path.
#include <Halide.h>

#include <iostream>

using namespace Halide;
using namespace Halide::ConciseCasts;

static Var x("x"), y("y");

static void blur(ImageParam in, Func out) {
  Func row;
  row(x, y) = u16(in(x, y)) + u16(in(x + 1, y)) + u16(in(x + 2, y));
  out(x, y) = u8((row(x, y) + row(x, y + 1) + row(x, y + 2)) / 9);
}

static void sobel(ImageParam in, Func out) {
  auto p = [&](int dx, int dy) { return u16(in(x + dx, y + dy)); };
  Expr across = absd(p(0, 0) + 2 * p(0, 1) + p(0, 2), p(2, 0) + 2 * p(2, 1) + p(2, 2));
  Expr down = absd(p(0, 0) + 2 * p(1, 0) + p(2, 0), p(0, 2) + 2 * p(1, 2) + p(2, 2));
  out(x, y) = u8(min((across + down) >> 2, 255));
}

static void dot(ImageParam in, Func out) {
  RDom r(0, 4);
  Func sum;
  sum(x, y) = 0;
  sum(x, y) += i32(in(4 * x + r, y)) * i32(i8(in(4 * x + r, y + 1)));
  out(x, y) = u8(clamp((sum(x, y) + 128) >> 8, -128, 127) + 128);
  sum.compute_at(out, x).vectorize(x).update().atomic().vectorize(r).vectorize(x);
}

static void lut(ImageParam in, Func out) {
  Func table;
  table(x) = u8(x * x / 256);
  table.compute_root();
  out(x, y) = select(in(x, y) > in(2 * x + 1, y + 1), table(i32(in(x, y))), u8((u16(in(x, y)) + u16(in(x + 1, y)) + 1) / 2));
}

static void median(ImageParam in, Func out) {
  auto middle = [](Expr a, Expr b, Expr c) { return max(min(max(a, b), c), min(a, b)); };
  Func column;
  column(x, y) = middle(in(x, y), in(x, y + 1), in(x, y + 2));
  out(x, y) = middle(column(x, y), column(x + 1, y), column(x + 2, y));
}

static void gaussian(ImageParam in, Func out) {
  Func row;
  row(x, y) = u16(in(x, y)) + 4 * u16(in(x + 1, y)) + 6 * u16(in(x + 2, y)) + 4 * u16(in(x + 3, y)) + u16(in(x + 4, y));
  out(x, y) = u8((row(x, y) + 2 * row(x, y + 1) + row(x, y + 2) + 32) >> 6);
}

static void luma(ImageParam in, Func out) {
  out(x, y) = u8((77 * u16(in(3 * x, y)) + 150 * u16(in(3 * x + 1, y)) + 29 * u16(in(3 * x + 2, y))) >> 8);
}

static void enlarge(ImageParam in, Func out) {
  out(x, y) = lerp(in(x / 2, y), in(x / 2 + 1, y), in(x, y + 1));
}

int main(int, char **arguments) {
  Target target(arguments[1]);
  std::pair<std::string, void (*)(ImageParam, Func)> pipelines[] = {{"blur", blur}, {"sobel", sobel}, {"dot", dot},
    {"lut", lut}, {"median", median}, {"gaussian", gaussian}, {"luma", luma}, {"enlarge", enlarge}};
  for (auto [name, define] : pipelines) {
    ImageParam in(UInt(8), 2, "in");
    Func out(name);
    define(in, out);
    out.vectorize(x, 128);
    std::string path = std::string(arguments[2]) + "/halide-" + name + ".ll";
    out.compile_to_llvm_assembly(path, {in}, name, target);
    std::cout << path << "\n";
  }
}
