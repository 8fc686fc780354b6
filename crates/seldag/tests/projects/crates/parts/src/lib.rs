/// ```
/// assert_eq!(parts::square(5), 25);
/// ```
///
/// ```standalone_crate
/// assert_eq!(parts::square(6), 36);
/// ```
#[unsafe(no_mangle)]
pub extern "C" fn square(number: u32) -> u32 {
    (0..number).map(|_| number).sum()
}
