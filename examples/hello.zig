extern "c" fn printf(format: [*:0]const u8, ...) c_int;

export fn main(count: c_int) c_int {
    const wide: u128 = @as(u128, @intCast(count)) << 100;
    _ = printf("Hello from Hexagon: 2^100 mod 1009 = %u\n", @as(c_uint, @intCast(wide % 1009)));
    return 0;
}
