//! The float functions that intrinsics stand for, with the C library's name of each for every
//! precision.

use crate::graph::value_type::FloatFormat;

/// The names of a C function for `float`, `double` and `_Float128`. The last is never
/// `long double`'s, which may have another precision.
macro_rules! by_precision {
    ($stem:literal) => {
        [concat!($stem, "f"), $stem, concat!($stem, "f128")]
    };
}
pub(crate) use by_precision;

macro_rules! math_functions {
    ($($name:ident $operands:literal $($routine:literal)?,)*) => {
        /// A function from floats to a float of the same type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum MathFunction {
            $(#[doc = concat!("LLVM's intrinsic `", stringify!($name), "`.")] $name,)*
        }

        impl MathFunction {
            /// Every function.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// How many operands it takes.
            pub fn operand_count(self) -> usize {
                match self { $(Self::$name => $operands,)* }
            }

            /// Its routine for `long double`, if every C library has that.
            pub fn long_double_routine(self) -> Option<&'static str> {
                match self { $(Self::$name => None$(.or(Some(concat!($routine, "l"))))?,)* }
            }

            /// Its routines, if every C library has them.
            pub(crate) fn routines(self) -> Option<[&'static str; 3]> {
                match self { $(Self::$name => None$(.or(Some(by_precision!($routine))))?,)* }
            }
        }
    };
}

// Each with the number of its operands, and its name in the C library.
math_functions! {
    Floor 1 "floor",
    Ceil 1 "ceil",
    Trunc 1 "trunc",
    Round 1 "round",
    Rint 1 "rint",
    NearbyInt 1 "nearbyint",
    RoundEven 1,
    MinNum 2 "fmin",
    MaxNum 2 "fmax",
    Minimum 2,
    Maximum 2,
    MinimumNum 2,
    MaximumNum 2,
    Canonicalize 1,
    Sqrt 1 "sqrt",
    Pow 2 "pow",
    Exp 1 "exp",
    Exp2 1 "exp2",
    Exp10 1 "exp10",
    Log 1 "log",
    Log2 1 "log2",
    Log10 1 "log10",
    Sin 1 "sin",
    Cos 1 "cos",
    Tan 1 "tan",
    Asin 1 "asin",
    Acos 1 "acos",
    Atan 1 "atan",
    Atan2 2 "atan2",
    Sinh 1 "sinh",
    Cosh 1 "cosh",
    Tanh 1 "tanh",
}

impl FloatFormat {
    /// Its column in a list of routines, for the three formats that runtimes compute in.
    pub(crate) fn precision(self) -> Option<usize> {
        [Self::Single, Self::Double, Self::Quad].iter().position(|&format| format == self)
    }
}
