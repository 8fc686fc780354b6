//! The functions of the C library that intrinsics stand for, with the name of each for every precision.

use seldag_ir::Intrinsic;

use crate::FloatFormat;

macro_rules! math_functions {
    ($($name:ident $routine:literal $operands:literal,)*) => {
        /// A function from floats to a float of the same type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum MathFunction {
            $(#[doc = concat!("`", $routine, "`.")] $name,)*
        }

        impl MathFunction {
            pub(crate) fn of(intrinsic: Intrinsic) -> Option<Self> {
                match intrinsic {
                    $(Intrinsic::$name => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub fn operand_count(self) -> usize {
                match self { $(Self::$name => $operands,)* }
            }

            /// The routine for one format, if C libraries have one.
            pub(crate) fn routine(self, format: FloatFormat) -> Option<&'static str> {
                match (self, format) {
                    $(
                        (Self::$name, FloatFormat::Single) => Some(concat!($routine, "f")),
                        (Self::$name, FloatFormat::Double) => Some($routine),
                    )*
                    _ => None,
                }
            }
        }
    };
}

math_functions! {
    Sqrt "sqrt" 1, Floor "floor" 1, Ceil "ceil" 1, Trunc "trunc" 1, Rint "rint" 1, NearbyInt "nearbyint" 1,
    Round "round" 1, Sin "sin" 1, Cos "cos" 1, Tan "tan" 1, Asin "asin" 1, Acos "acos" 1, Atan "atan" 1,
    Sinh "sinh" 1, Cosh "cosh" 1, Tanh "tanh" 1, Exp "exp" 1, Exp2 "exp2" 1, Exp10 "exp10" 1, Log "log" 1,
    Log2 "log2" 1, Log10 "log10" 1, Pow "pow" 2, Atan2 "atan2" 2, MinNum "fmin" 2, MaxNum "fmax" 2,
}
